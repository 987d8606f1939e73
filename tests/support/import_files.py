"""Building the files that `gloam import` reads, for tests and benchmarks."""

import io
import zipfile
from pathlib import Path
from xml.sax.saxutils import escape

from gloaming.rulesets import load_game
from gloaming.workspace.transfer.actor_table import ActorTableReader
from gloaming.workspace.transfer.import_options import ImportOptions
from gloaming.workspace.transfer.import_target import fetch_import_target
from tests.support.in_memory_campaign import InMemoryCampaign

SAMPLE_DIRECTORY = Path(__file__).parents[1] / "workspace" / "import_samples"

_OFFICE_NAMESPACE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_PACKAGE_NAMESPACE = "http://schemas.openxmlformats.org/package/2006/relationships"


def read_csv_rows(game, text, **options):
    """Return the rows of the CSV `text` for a new campaign of `game`, read with the fields of ImportOptions."""
    target, _ = fetch_import_target(load_game(game), InMemoryCampaign(load_game(game)).send_envelope)
    return ActorTableReader(target, ImportOptions(**options)).read_csv(text, "cast.csv", "cast").rows


def build_foundry_actor(system, actor_type="character", **overrides):
    """Return a Foundry actor export with `system` and `actor_type`. `overrides` replace top-level keys."""
    return {"name": "Ana", "type": actor_type, "system": system, "items": [], "prototypeToken": {}} | overrides


def build_xlsx(sheets, hidden=(), merged=()):
    """Return an Excel workbook. `sheets` has the rows, or the XML of the rows, by name.

    `hidden` names the hidden sheets, and `merged` has ranges such as `B2:B3`, which are merged in each sheet.
    """
    merges = "".join(f'<mergeCell ref="{cell_range}"/>' for cell_range in merged)
    members, entries, relationships = {}, "", ""
    for number, (name, rows) in enumerate(sheets.items(), 1):
        if not isinstance(rows, str):
            rows = "".join(f"<row>{''.join(map(_format_xlsx_cell, row))}</row>" for row in rows)
        members[f"xl/worksheets/sheet{number}.xml"] = (
            f"<worksheet><sheetData>{rows}</sheetData><mergeCells>{merges}</mergeCells></worksheet>"
        )
        state = "hidden" if name in hidden else "visible"
        entries += f'<sheet name="{name}" sheetId="{number}" state="{state}" r:id="rId{number}"/>'
        relationships += _format_relationship(number, "worksheet", f"worksheets/sheet{number}.xml")
    members["xl/workbook.xml"] = f'<workbook xmlns:r="{_OFFICE_NAMESPACE}"><sheets>{entries}</sheets></workbook>'
    root_relationship = _format_relationship(1, "officeDocument", "xl/workbook.xml")
    for path, content in (("xl/_rels/workbook.xml.rels", relationships), ("_rels/.rels", root_relationship)):
        members[path] = f'<Relationships xmlns="{_PACKAGE_NAMESPACE}">{content}</Relationships>'
    return _build_archive(members)


def build_ods(rows):
    """Return an OpenDocument spreadsheet with one sheet, which has `rows`, or the XML of the rows."""
    if not isinstance(rows, str):
        rows = "".join(f"<table:table-row>{''.join(map(_format_ods_cell, row))}</table:table-row>" for row in rows)
    table = f'<table:table table:name="Cast">{rows}</table:table>'
    return _build_archive(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest:manifest/>",
            "content.xml": f"<office:document-content><office:body>{table}</office:body></office:document-content>",
        }
    )


def _format_relationship(number, kind, target):
    return f'<Relationship Id="rId{number}" Type="{_OFFICE_NAMESPACE}/{kind}" Target="{target}"/>'


def _format_xlsx_cell(value):
    if not isinstance(value, str):
        return f'<c t="b"><v>{value:d}</v></c>' if isinstance(value, bool) else f"<c><v>{value}</v></c>"
    if value.startswith("#"):
        return f'<c t="e"><v>{value}</v></c>'
    return f'<c t="inlineStr"><is><t>{escape(value)}</t></is></c>'


def _format_ods_cell(value):
    if isinstance(value, str):
        return f'<table:table-cell office:value-type="string"><text:p>{escape(value)}</text:p></table:table-cell>'
    return f'<table:table-cell office:value-type="float" office:value="{value}"/>'


def _build_archive(members):
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return output.getvalue()
