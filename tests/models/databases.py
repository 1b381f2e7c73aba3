"""Real databases. A server listens only on a socket in its own temporary folder."""

import datetime as dt
import math
import os
import shutil
import sqlite3
import subprocess
import tempfile
import time
from contextlib import closing, contextmanager
from decimal import Decimal
from pathlib import Path

import duckdb
import pytest

# No answer may depend on the connection's time zone.
ZONE = "Asia/Tokyo"
READY = ("ready to accept connections", "ready for connections")
TYPES = {
    "string": ("TEXT", "TEXT"),
    "bool": ("BOOLEAN", "BOOLEAN"),
    "int64": ("BIGINT", "BIGINT"),
    "uint64": ("NUMERIC", "BIGINT UNSIGNED"),
    "float": ("REAL", "FLOAT"),
    "double": ("DOUBLE PRECISION", "DOUBLE"),
    "decimal128(9, 2)": ("NUMERIC(9, 2)", "DECIMAL(9, 2)"),
    "binary": ("BYTEA", "BLOB"),
    "date32[day]": ("DATE", "DATE"),
    "timestamp[us]": ("TIMESTAMP", "DATETIME(6)"),
    "timestamp[us, tz=Europe/Berlin]": ("TIMESTAMPTZ", "DATETIME(6)"),
    "time64[us]": ("TIME", "TIME(6)"),
    "duration[us]": ("INTERVAL", "TIME(6)"),
}


class Database:
    """Holds one table, t, whose rows are numbered in `place`."""

    quote, mark, errors = '"', "%s", ()

    def __init__(self, connection):
        self.connection = connection

    def run(self, sql, *parameters):
        with closing(self.connection.cursor()) as cursor:
            cursor.execute(sql, *parameters)
            return cursor.fetchall() if cursor.description else None

    def load(self, frame, **types):
        columns = (
            f"{self.quote}{name.replace(self.quote, 2 * self.quote)}{self.quote} "
            f"{types.get(name) or self.type_for(frame[name].type)}"
            for name in frame.column_names
        )
        self.run("DROP TABLE IF EXISTS t")
        self.run(f"CREATE TEMPORARY TABLE t (place INT, {', '.join(columns)})")
        row = f"({', '.join([self.mark] * (1 + frame.num_columns))})"
        cells = [
            self.stored(cell) for n, r in enumerate(frame.to_pylist()) for cell in (n, *r.values())
        ]
        self.run(f"INSERT INTO t VALUES {', '.join([row] * len(frame))}", cells)

    def stored(self, cell):
        return cell

    def answers(self, sql):
        return [label for (label,) in self.run(f"SELECT {sql} FROM t ORDER BY place")]


class Sqlite(Database):
    name, mark, errors = "sqlite", "?", sqlite3.Error

    def type_for(self, kind):
        return ""

    def stored(self, cell):
        if isinstance(cell, dt.date | dt.time):
            return str(cell)
        return float(cell) if isinstance(cell, Decimal) else cell


class Duckdb(Database):
    name, errors = "duckdb", duckdb.Error

    def run(self, sql):
        return self.connection.execute(sql).fetchall()

    def load(self, frame, **types):
        self.connection.register("given", frame.append_column("place", [range(len(frame))]))
        changed = "".join(f", CAST({n} AS VARCHAR) COLLATE NOCASE AS {n}" for n in types)
        self.run(
            f"CREATE OR REPLACE TABLE t AS SELECT {'place' + changed if types else '*'} FROM given"
        )


class Postgres(Database):
    name = "postgres"

    def type_for(self, kind):
        return TYPES[str(kind)][0]

    def run(self, sql, *parameters):
        # Without parameters, a percent sign is not a placeholder.
        return (
            super().run(sql, *parameters)
            if parameters
            else self.connection.execute_simple(sql).rows
        )


class Mysql(Database):
    name, quote = "mysql", "`"

    def type_for(self, kind):
        return TYPES[str(kind)][1]

    def stored(self, cell):
        if isinstance(cell, float) and math.isnan(cell):
            return None
        return cell.astimezone(dt.UTC) if getattr(cell, "tzinfo", None) else cell


@contextmanager
def sqlite():
    with closing(sqlite3.connect(":memory:")) as connection:
        yield Sqlite(connection)


@contextmanager
def duck():
    with duckdb.connect(config={"threads": 1, "memory_limit": "1GB"}) as connection:
        connection.execute(f"SET TimeZone = '{ZONE}'")
        yield Duckdb(connection)


@contextmanager
def postgres():
    driver = pytest.importorskip("pg8000.dbapi")
    folders = [*sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)]
    programs = Path(_program("initdb", *folders)).resolve().parent
    with _private_folder() as (folder, user):
        setup = [programs / "initdb", "-D", "data", "-U", "test", "-E", "UTF8", "--no-locale", "-N"]
        subprocess.run(setup, cwd=folder, user=user, check=True, capture_output=True)
        command = [programs / "postgres", "-D", "data", "-k", folder, "-h", "", "-p", "5432", "-F"]

        def connect():
            return driver.connect("test", database="postgres", unix_sock=f"{folder}/.s.PGSQL.5432")

        with _serving(command, folder, user, connect) as connection:
            connection.autocommit = True
            database = Postgres(connection)
            database.errors = driver.DatabaseError
            database.run(f"SET TimeZone = '{ZONE}'")
            yield database


@contextmanager
def mysql():
    """MariaDB, or MySQL itself if `PAWLAK_MYSQLD` names its server program."""
    driver, named = pytest.importorskip("pymysql"), os.environ.get("PAWLAK_MYSQLD")
    program = named or _program("mariadbd", "/usr/sbin")
    with _private_folder() as (folder, user):
        command = [program, "--no-defaults", f"--datadir={folder}"]
        if named:
            setup = [*command, "--initialize-insecure"]
            subprocess.run(setup, user=user, check=True, capture_output=True)
        command += ["--mysqlx=OFF" if named else "--innodb-log-file-size=4M"]
        command += [f"--socket={folder}/socket", "--character-set-server=utf8mb4"]
        command += ["--skip-networking", "--skip-grant-tables", "--default-time-zone=+00:00"]

        def connect():
            connection = driver.connect(
                user="test", unix_socket=f"{folder}/socket", defer_connect=True
            )
            connection.connect()
            return connection

        with _serving(command, folder, user, connect) as connection:
            database = Mysql(connection)
            database.errors = driver.DatabaseError
            database.run("CREATE DATABASE models")
            database.run("USE models")
            yield database


def _program(name, *folders):
    places = os.pathsep.join(map(str, [*folders, os.environ["PATH"]]))
    return shutil.which(name, path=places) or pytest.skip(f"needs the database program {name}")


@contextmanager
def _private_folder():
    """A folder with a path short enough for a socket, and the user who may run a server there."""
    user = "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)
        yield folder, user


@contextmanager
def _serving(command, folder, user, connect):
    log = Path(folder, "log")
    with log.open("w") as file:
        server = subprocess.Popen(command, cwd=folder, user=user, stdout=file, stderr=file)
    try:
        deadline = time.monotonic() + 60
        while not any(words in log.read_text() for words in READY):
            assert server.poll() is None, log.read_text()
            assert time.monotonic() < deadline, log.read_text()
            time.sleep(0.05)
        with closing(connect()) as connection:
            yield connection
    finally:
        server.terminate()
        server.wait(60)


OPENERS = {"sqlite": sqlite, "duckdb": duck, "postgres": postgres, "mysql": mysql}
