"""The two Foundry packages that Gloaming ships, the module and the game system, and their files."""

import io
from collections.abc import Iterator
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path, PurePosixPath
from typing import Any, Literal
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import msgspec
from msgspec import Struct

#: Foundry serves a package's directory to anyone, so only these kinds of file go in it.
_SUFFIXES = (".js", ".css", ".json")


class Manifest(Struct):
    """The fields of a manifest that identify a package."""

    id: str
    version: str


class Package(Struct, frozen=True):
    """A Foundry package whose files are the resources of the Python package `resource_package`."""

    id: str
    type: Literal["module", "system"]
    resource_package: str

    @property
    def manifest_name(self) -> str:
        """The manifest's file name."""
        return f"{self.type}.json"

    @property
    def archive_name(self) -> str:
        """The zip's file name."""
        return f"{self.id}.zip"

    @property
    def install_path(self) -> Path:
        """The package's directory, relative to Foundry's User Data Path."""
        return Path("Data", f"{self.type}s", self.id)

    def get_version(self) -> str:
        """Return the version in the shipped manifest."""
        return msgspec.json.decode(self._read_manifest(), type=Manifest).version

    def read_files(self, base_url: str | None = None) -> dict[str, bytes]:
        """Return the content of each file by its relative path. It is the same for every campaign.

        With `base_url`, which ends in a slash, the manifest holds the URLs that Foundry's installer needs.
        """
        resources = dict(_walk_resources(files(self.resource_package), PurePosixPath()))
        contents = {
            str(path): file.read_bytes() for path, file in sorted(resources.items()) if path.parts[0] != "board"
        }
        if base_url:
            contents[self.manifest_name] = self.build_hosted_manifest(base_url)
        return contents

    def build_hosted_manifest(self, base_url: str) -> bytes:
        """Return the manifest with the URLs under `base_url` of itself, its zip and the module that it requires."""
        manifest: dict[str, Any] = msgspec.json.decode(self._read_manifest())
        manifest |= {"manifest": base_url + self.manifest_name, "download": base_url + self.archive_name}
        for requirement in manifest.get("relationships", {}).get("requires", ()):
            if requirement["id"] == MODULE.id:
                requirement["manifest"] = base_url + MODULE.manifest_name
        return msgspec.json.format(msgspec.json.encode(manifest)) + b"\n"

    def build_archive(self, base_url: str | None = None) -> bytes:
        """Return a zip of `read_files(base_url)`. Its members have no date, so equal files give equal bytes."""
        buffer = io.BytesIO()
        with ZipFile(buffer, "w") as archive:
            for name, content in self.read_files(base_url).items():
                member = ZipInfo(name)
                member.external_attr = 0o100644 << 16
                archive.writestr(member, content, ZIP_DEFLATED)
        return buffer.getvalue()

    def _read_manifest(self) -> bytes:
        """Return the content of the shipped manifest."""
        return (files(self.resource_package) / self.manifest_name).read_bytes()


MODULE = Package("gloaming", "module", "gloaming_foundry")
SYSTEM = Package("gloaming-system", "system", "gloaming_system")
PACKAGES = (MODULE, SYSTEM)


def _walk_resources(directory: Traversable, prefix: PurePosixPath) -> Iterator[tuple[PurePosixPath, Traversable]]:
    """Yield each servable file under `directory`, with its path below `prefix`."""
    for resource in directory.iterdir():
        if resource.name.startswith("."):
            continue
        if resource.is_dir():
            yield from _walk_resources(resource, prefix / resource.name)
        elif resource.name.endswith(_SUFFIXES):
            yield prefix / resource.name, resource
