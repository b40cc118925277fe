"""What the matplotlib pictures share."""

import io

from matplotlib.figure import Figure

BLUE, PALE = "#1f6fb2", "#d5e5f2"


def png(figure: Figure, dpi: int = 110) -> bytes:
    figure.savefig(picture := io.BytesIO(), format="png", dpi=dpi)
    return picture.getvalue()


def plain(text: str) -> str:
    """matplotlib reads mathematics between dollar signs."""
    return text.replace("$", r"\$")
