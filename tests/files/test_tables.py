import numpy as np
import pytest

from vd_ros.errors import InputError
from vd_ros.files import tables
from vd_ros.files.tables import read_table, table_from_columns
from vd_ros.studies.fit.log import parse_mapping
from vd_ros.studies.fit.table_log import read_table_log
from vd_ros.vehicle import load_vehicle

CLEAN = "time_s,speed_mps,gear\n0,1.5,D\n0.5,-2.25,R\n"


@pytest.fixture
def read(tmp_path):
    def call(text, encoding="utf-8"):
        path = tmp_path / "essai à vide.csv"
        path.write_bytes(text.encode(encoding))
        return read_table(path, ["time_s", "speed_mps"], ["gear"])

    return call


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.rstrip(),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t").replace(".", ","),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("\n", "\n\n,,\n"),
        CLEAN.replace("-", "\N{MINUS SIGN}"),
        CLEAN.replace("0.5", "5e-1"),
        CLEAN.upper(),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Track day; run 3, speed_mps\n\n" + CLEAN,
        CLEAN.replace("gear\n", "gear\ns,m/s,-\n"),
        CLEAN.replace("gear\n", "gear\nseconds,m/s,\n"),
        "Run 3\nTime;Speed;Gear\n[sec];[m/s];\n0;1,5;D\n0,5;-2,25;R\n",
        "# " + CLEAN + "# the end\n",
        'Time [s],"Speed (m/s)",Gear\n"0","1,5","D"\n"0,5","-2,25","R"\n',
        ',note,gear,speed_mps,time_s\n0,"a, b\nc",D,1.5,0\n1,,R,-2.25,0.5\n',
    ],
)
def test_reads_a_table_however_it_was_saved(read, text):
    table = read(text)
    assert table.numbers["time_s"].tolist() == [0, 0.5]
    assert table.numbers["speed_mps"].tolist() == [1.5, -2.25]
    assert table.texts["gear"] == ["D", "R"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("time_s;speed_mps\n0;1.234\n", "line 2: speed_mps is '1.234', where '.' may mark"),
        ("time_s\tspeed_mps\n0\t1,234\n", "line 2: speed_mps is '1,234', where ',' may mark"),
        ("time_s;speed_mps\n0,5;1\n1;2.5\n", "line 3: speed_mps is '2.5', but line 2: time_s"),
        ("time_s;speed_mps\n0;1.234,5\n", "line 2: speed_mps is '1.234,5'; write a plain number"),
        ("time_s,speed_mps\n\n0,fast\n", "line 3: speed_mps is 'fast'"),
        ("time_s,speed_mps\n0,nan\n", "line 2: speed_mps is 'nan'"),
        ("time_s,speed_mps\n0,1,5\n", "line 2: 3 cells under 2 column names"),
        ("time_s,speed_mps,gear\n0,D\n", "line 2: 2 cells under 3 column names"),
        ('time_s,note\n0,"open\n1,b\n', "quote"),
        ("time_s,Time_S\n0,1\n", "two columns are named 'time_s'"),
        ("time_s,speed_mps\ns,km/h\n0,1\n", "line 2: the unit of speed_mps reads as 'kph'"),
        ("time_s,speed_mps\nn/a,n/a\n0,1\n", "line 2: time_s is 'n/a'"),
        ("time_s,speed_mps\n", "no rows"),
        ("0,1\n1,2\n", "no line of column names"),
        ("", "no line of column names"),
        ("time_s\n" + "1" * 200_000, "line 2: longer than"),
    ],
    ids=lambda value: value[:30],
)
def test_names_the_cause_where_it_cannot_be_sure(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_refuses_other_encodings_by_name(read):
    with pytest.raises(InputError, match="UTF-8"):
        read(CLEAN, "utf-16")


def test_refuses_more_rows_than_the_limit(read, monkeypatch):
    monkeypatch.setattr(tables, "MAX_ROWS", 2)
    with pytest.raises(InputError, match="more than 2 rows"):
        read(CLEAN)


def test_an_empty_cell_is_nan_and_can_be_refused_by_line(read):
    table = read("title\ntime_s,speed_mps\n0,1\n\n1,\n")
    assert np.isnan(table.numbers["speed_mps"][1])
    with pytest.raises(InputError, match="line 5: speed_mps is empty"):
        table.full("speed_mps")


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"a": [1, 2], "b": [1]}, "differ in length"),
        ({"a": 1.0}, "a must be a sequence"),
        ({"a": ["x"]}, "a must be a sequence"),
        ({"a": [0, np.inf]}, "row 1: a is infinite"),
    ],
)
def test_checks_columns_in_memory(columns, message):
    with pytest.raises(InputError, match=message):
        table_from_columns(columns, ["a", "b"])


@pytest.mark.parametrize("unit", ["MPa", "N", "%", "bar", "-", ""])
@pytest.mark.parametrize("name", ["Brake", "Throttle", "kappa"])
def test_a_row_of_units_gives_what_one_line_gives(tmp_path, name, unit):
    def read(header):
        (tmp_path / "a.csv").write_text(f"{header}\n0,0.8\n")
        known = ["time_s", "brake", "brake_pct", "brake_bar", "throttle", "throttle_pct", "kappa"]
        table = read_table(tmp_path / "a.csv", known)
        return table.header, list(table.numbers)

    assert read(f"Time,{name}\ns,{unit}") == read(f"Time (s),{name} ({unit})")


def test_units_may_be_spelled_out(tmp_path):
    (tmp_path / "a.csv").write_text(
        "t,a,b,c,x_m\nSeconds,degrees,radians,percent,meters\n1,2,3,4,5"
    )
    names = ["t_s", "a_deg", "b_rad", "c_pct", "x_m"]
    table = read_table(tmp_path / "a.csv", names)
    assert [table.full(name)[0] for name in names] == [1, 2, 3, 4, 5]


def test_a_mapped_column_keeps_its_name_whatever_its_unit(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text("Time,Brake,steer_rad,Clock\ns,MPa,deg,ms\n0,0.8,90,0\n0,0.4,45,7\n")
    maps = ["brake=Brake*0.1", "steer=steer_rad*deg", "time=Clock (ms)*0.001"]
    signals = read_table_log(path, load_vehicle(), parse_mapping(maps)).signals
    assert [*signals["brake"].time, *signals["brake"].values] == pytest.approx(
        [0, 0.007, 0.08, 0.04]
    )
    assert signals["steer"].values == pytest.approx([np.pi / 2, np.pi / 4])
