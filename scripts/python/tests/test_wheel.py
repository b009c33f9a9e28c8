"""What an installed wheel carries beside the code."""

import re
from pathlib import Path

import pytest

import tdsde

PACKAGE = Path(tdsde.__file__).parent


@pytest.mark.skipif("site-packages" not in PACKAGE.parts, reason="it is not an installed wheel")
def test_it_has_the_notices_of_all_that_the_program_contains():
    notices = (PACKAGE / "THIRD-PARTY-NOTICES.txt").read_text("utf-8")
    # Go lists in each program the modules that it was linked from.
    linked = re.findall(rb"^dep\t(\S+)\t(\S+)", tdsde._program.locate().read_bytes(), re.MULTILINE)
    assert linked
    for path, version in linked:
        assert f"\n{path.decode()} {version.decode()}: " in notices
    assert "The Go standard library" in notices and "The Go Authors" in notices
    assert "SIL OPEN FONT LICENSE" in notices and "Bigelow & Holmes" in notices
    assert "THIRD_PARTY_LICENSES/Cephes" in notices
