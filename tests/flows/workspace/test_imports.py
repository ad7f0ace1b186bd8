"""What was read of a source file is kept between commands."""

import pytest

from matchfit_flows.workspace import imports


@pytest.fixture
def command(tmp_path, monkeypatch):
    """As a new process would: what a source imports, and whether it had to be parsed."""
    parse = imports._parse

    def run(source, package="own"):
        parsed = []
        monkeypatch.setattr(imports, "_read", {})
        monkeypatch.setattr(imports, "_parse", lambda text: parsed.append(text) or parse(text))
        with imports.remembered_in(tmp_path / "imports.json"):
            return imports.read_imports(source, package).names, bool(parsed)

    return run


def test_only_a_changed_source_or_package_is_parsed_again(command):
    assert command(b"from . import a") == ({"own.a"}, True)
    assert command(b"from . import a") == ({"own.a"}, False)
    assert command(b"from . import b") == ({"own.b"}, True)
    assert command(b"from . import b", "other") == ({"other.b"}, True)


def test_other_rules_or_a_damaged_record_are_not_trusted(command, tmp_path, monkeypatch):
    command(b"import a")
    monkeypatch.setattr(imports, "_RULES", "later")
    assert command(b"import a") == ({"a"}, True)
    record = tmp_path / "imports.json"
    record.write_bytes(record.read_bytes()[:-9])
    assert command(b"import a") == ({"a"}, True)
