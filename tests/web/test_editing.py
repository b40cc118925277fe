"""One value of a study file is changed, and nothing else."""

import tomllib

import pytest

from coolfront.errors import CoolfrontError
from coolfront.studyfile.editing import ChangedElsewhereError, Edit, with_value
from coolfront.studyfile.origin import Origin

KEYS = ("responses", "t", "max")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            '[responses]\nt = { goal = "min" }  # why\n',
            '[responses]\nt = { goal = "min", max = 5 }  # why\n',
        ),
        ("[responses]\nt    = {} # why\n", "[responses]\nt    = { max = 5 } # why\n"),
        (
            "[responses.t]\n# why\nmin = 1e0 # no\n",
            "[responses.t]\n# why\nmin = 1e0 # no\nmax = 5\n",
        ),
        ("[responses]\nt.min = 1\n", "[responses]\nt.min = 1\nt.max = 5\n"),
        ("responses = { t = { min = 1 } }\n", "responses = { t = { min = 1, max = 5 } }\n"),
    ],
)
def test_a_key_is_added_changed_and_removed_in_any_way_of_writing(before, after):
    assert with_value(before, KEYS, 5) == after
    assert with_value(after, KEYS, 7.5) == after.replace("5", "7.5")
    assert with_value(after, KEYS, None) == before


def test_values_that_are_tables_themselves_are_kept():
    before = '[responses]\nt = { read.file = "a", read.column = "b", terms = ["x"], on = true }\n'
    expected = tomllib.loads(before)
    expected["responses"]["t"]["max"] = 5
    assert tomllib.loads(with_value(before, KEYS, 5)) == expected


def test_a_file_from_windows_keeps_its_mark_and_its_line_ends(tmp_path):
    (path := tmp_path / "study.toml").write_bytes("\ufeff# 5 °C\r\n[responses.t]\r\n".encode())
    Edit.of(Origin.read(path), {KEYS: 5}).save(path)
    assert path.read_bytes().decode() == "\ufeff# 5 °C\r\n[responses.t]\r\nmax = 5\r\n"


@pytest.mark.posix
def test_a_private_file_behind_a_link_stays_so(tmp_path):
    (real := tmp_path / "real.toml").write_text("[responses.t]\n")
    real.chmod(0o600)
    (link := tmp_path / "study.toml").symlink_to(real)
    Edit.of(Origin.read(link), {KEYS: 5}).save(link)
    assert (link.is_symlink(), real.stat().st_mode & 0o777) == (True, 0o600)
    assert "max = 5" in real.read_text()


def test_a_change_made_while_the_edit_was_checked_is_kept(tmp_path):
    (path := tmp_path / "study.toml").write_text("[responses.t]\n")
    edit = Edit.of(Origin.read(path), {KEYS: 5})
    path.write_text("[responses.u]\n")
    with pytest.raises(ChangedElsewhereError) as refusal:
        edit.save(path)
    assert (isinstance(refusal.value, CoolfrontError), path.read_text()) == (
        True,
        "[responses.u]\n",
    )
