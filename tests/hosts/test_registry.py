"""Each host's folder holds all that the registry asks for, and no code outside it names a host."""

import ast
from pathlib import Path

import pytest

import mandatemarshal
from mandatemarshal.base import host_specs
from mandatemarshal.base.config import HostSettings
from mandatemarshal.hosts import launch, registry

SOURCE = Path(mandatemarshal.__file__).parent


@pytest.mark.parametrize("name", host_specs.NAMES)
def test_a_host_provides_every_member(name):
    provided = {
        registry.Hooks: registry.hooks(name),
        registry.Install: registry.install(name),
        launch.Adapter: registry.adapter(name, HostSettings()),
    }
    for protocol, provider in provided.items():
        members = {member for member in (*dir(protocol), *protocol.__annotations__) if not member.startswith("_")}
        assert members - set(dir(provider)) == set()


def test_no_code_outside_its_folder_compares_anything_with_a_hosts_name():
    for path in SOURCE.rglob("*.py"):
        if path.parent.name not in host_specs.NAMES and path.parent.name != "sandbox":  # Codex is also a sandbox.
            comparisons = [node for node in ast.walk(ast.parse(path.read_text())) if isinstance(node, ast.Compare)]
            values = [node.value for each in comparisons for node in ast.walk(each) if isinstance(node, ast.Constant)]
            assert not set(values) & set(host_specs.NAMES), path
