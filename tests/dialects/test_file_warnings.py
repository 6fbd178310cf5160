"""What a file's parser warns of is told under a dialect too."""

import pytest

from prime_configs import ConfigWarning, compose


@pytest.mark.parametrize(("dialect", "include"), [("hydra", "defaults: [part]"), ("gym", "config_paths: [part.yaml]")])
def test_an_included_file_has_its_warning_told_once(tree, dialect, include):
    tree({"main": include, "part": "name: x:\u00a0y"})
    with pytest.warns(ConfigWarning) as caught:
        compose("main.yaml", dialect=dialect)
    (warning,) = caught
    assert "part.yaml:1" in str(warning.message)
    assert "encoding" in str(warning.message)
