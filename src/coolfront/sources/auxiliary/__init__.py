"""The sources beside the reference: guides, the finer mesh, and tests."""
