"""The Foundry checks of `gloam doctor`: pairing, lease, module and actors."""

import json
import shutil

from tests.support.doctor import get_states, run_doctor
from tests.support.foundry_environment import press_button, run_macro_line


def test_doctor_reports_pairing_lease_and_actor_problems(hexenstein):
    environment = hexenstein(settings='[mirror]\nvitality = "system.health"')
    gloam, gm = environment.gloam, environment.open_paired_tab()
    ana = environment.wait_for_actor(gm, "Ana")
    environment.flush_writes(gm)
    assert {check["state"] for check in run_doctor(gloam).values()} == {"ok"}
    assert gloam("doctor").endswith("No link is broken.")

    environment.world.clamps["system.health.value"] = (3, 10)
    run_macro_line(gm, "set ana vitality 1")
    environment.flush_writes(gm)
    actors_check = run_doctor(gloam)["actors"]
    assert actors_check["state"] == "broken"
    assert any(line.startswith("Ana is out of sync") for line in actors_check["details"])

    gm.close()
    environment.world.clamps.clear()
    checks = run_doctor(gloam)
    assert get_states(checks, "pairing", "lease", "actors") == ["ok", "broken", "unknown"]
    assert environment.foundry.origin in checks["lease"]["fix"]

    environment.world.update_document(ana, {"system.health.value": 2})
    gm = environment.open_tab("GM")
    run_macro_line(gm, "who party")
    assert "1 in Gloaming, 2 in Foundry, 3 when last in sync" in gloam.run_failing("doctor")
    press_button(gm.page, "Keep Gloaming's")
    gm.wait_until(lambda: environment.world.get_document(ana, "system.health.value") == 1)
    gloam("doctor")


def test_installed_module_runs_and_doctor_reports_a_version_mismatch(hexenstein, foundry, tmp_path):
    environment = hexenstein()
    (tmp_path / "Data").mkdir()
    environment.gloam(f"module install --data {tmp_path}")
    hosted_directory = shutil.move(tmp_path / "Data/modules/gloaming", tmp_path / "hosted")
    manifest_path = hosted_directory / "module.json"
    manifest_path.write_text(json.dumps(json.loads(manifest_path.read_text()) | {"version": "0.0.1"}))
    environment.world = foundry.add_world(modules=[hosted_directory])
    environment.wait_for_actor(environment.open_paired_tab(), "Ana")
    module_check = run_doctor(environment.gloam)["module"]
    assert module_check["state"] == "broken"
    assert "runs version 0.0.1" in module_check["text"]
