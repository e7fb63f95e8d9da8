import pytest

from vd_ros.errors import InputError
from vd_ros.runtime.changes import Changes
from vd_ros.runtime.runtime import Runtime
from vd_ros.runtime.scenario import load_scenario
from vd_ros.simulation import Simulation

COMMANDS = "commands: [{time_s: 1, brake: 1}]\n"


@pytest.fixture
def load(tmp_path):
    def call(text, changes=None):
        (tmp_path / "test.yaml").write_text(text)
        return load_scenario(tmp_path / "test.yaml", changes)

    return call


def test_files_are_found_beside_the_scenario(tmp_path, load):
    (tmp_path / "van.yaml").write_text("base: reference_car\nmass: 1900\n")
    (tmp_path / "ice.yaml").write_text("friction: 0.1\n")
    (tmp_path / "drive.csv").write_text("time_s,vx_mps\n0,7\n3,7\n")
    scenario = load("vehicle: van.yaml\nterrain: ice.yaml\ntable: drive.csv\n")
    assert (scenario.setup.vehicle.mass, scenario.setup.terrain.friction) == (1900, 0.1)
    assert (scenario.duration, scenario.setup.start_speed) == (3, 7)


def test_options_win_and_the_rest_of_the_scenario_stays(load):
    text = "overrides: {mass: 1700, payload.mass: 90}\nterrain: {grade: 0.1}\nstart: {speed: 9}\n"
    changes = Changes(vehicle="reference_car", overrides={"mass": 1800}, friction=0, start_speed=0)
    setup = load(text + COMMANDS, changes).setup
    vehicle = setup.vehicle
    assert (vehicle.name, vehicle.mass, vehicle.payload.mass) == ("reference_car", 1800, 90)
    assert (setup.terrain.grade, setup.terrain.friction, setup.start_speed) == (0.1, 0, 0)


def test_a_pasted_scenario_reads_as_a_typed_one(load):
    pasted = "\ufeffFormat_Version: '1'\r\nSolver:\xa0Discrete\r\nstep: 1e-3\r\n" + COMMANDS
    assert load(pasted).setup == load("solver: discrete\n" + COMMANDS).setup


def test_a_scenario_cannot_run_code(tmp_path, load, monkeypatch):
    (tmp_path / "planted.py").write_text("open(__file__ + '.ran', 'w').close()")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(InputError, match="may not name code"):
        load("model: planted:Chassis\n" + COMMANDS)
    assert not (tmp_path / "planted.py.ran").exists()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("format_version: 2\nnew: 1\n", "Upgrade vd_ros"),
        ("duration: 3\n", "needs either 'commands', 'table' or 'path'"),
        ("vehicle: sedn\n" + COMMANDS, "did you mean 'sedan'"),
        ("step:\n" + COMMANDS, "step is empty; give it a value"),
        ("description: 2026-13-45\n" + COMMANDS, "not valid YAML: month"),
        ("comands: []\n", "did you mean 'commands'"),
        ("commands: [{time_s: 0, brake: 1}]\n", "would last 0 s"),
        ("start: {speed: 900}\n" + COMMANDS, "start.speed is 900; allowed: -200 to 200 m/s"),
        ("terrain: {grade: 9}\n" + COMMANDS, "terrain: grade is 9; allowed: -2 to 2"),
        ("overrides: {mass: -1}\n" + COMMANDS, "mass is -1; allowed: 0.5 to"),
        ("limits: {distance_m: {min: 2, max: 1}}\n" + COMMANDS, "is above max"),
    ],
)
def test_bad_scenarios_are_refused_with_file_key_and_range(load, text, message):
    with pytest.raises(InputError, match=f"(?s)test.yaml.*{message}"):
        load(text)


def test_playing_a_table_equals_running_it_in_the_core(tmp_path):
    path = tmp_path / "drive.csv"
    path.write_text("time_s,speed_mps,steer_rad\n0,0,0\n0.5004,3,0\n0.5004,3,0.1\n2,5,-0.1\n")
    scenario = load_scenario(path, Changes(model="2d"))
    with Runtime(scenario.setup) as runtime:
        scenario.play(runtime)
    core = Simulation(model="2d")
    core.run(path)
    assert runtime.simulation.state == core.state
