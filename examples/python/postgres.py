"""Keeps conversations in PostgreSQL, so that workers on any number of machines can share them.

Usage: postgres.py postgresql://user@host/database CONVERSATION "the user's words"
It needs the packages psycopg and psycopg-pool.
"""

import contextlib
import sys
from collections.abc import Callable, Iterator

import cantrip
from psycopg_pool import ConnectionPool

# The state is `text`, since `jsonb` would reorder its keys and refuse some of its strings.
TABLE = "CREATE TABLE IF NOT EXISTS conversations (id text PRIMARY KEY, state text)"
LOAD = "SELECT state FROM conversations WHERE id = %s"
SAVE = "UPDATE conversations SET state = %s WHERE id = %s"
# This makes the row if it is missing, and locks it until the transaction ends.
LOCK = """INSERT INTO conversations (id) VALUES (%s)
          ON CONFLICT (id) DO UPDATE SET id = excluded.id RETURNING state"""


class PostgresStore:
    def __init__(self, pool: ConnectionPool) -> None:
        self.pool = pool

    def load(self, id: str) -> str | None:
        with self.pool.connection() as connection:
            row = connection.execute(LOAD, [id]).fetchone()
        return row[0] if row else None

    @contextlib.contextmanager
    def edit(self, id: str) -> Iterator[tuple[str | None, Callable[[str], object]]]:
        # Leaving this block commits the transaction, and an exception rolls it back.
        with self.pool.connection() as connection:
            [(text,)] = connection.execute(LOCK, [id])
            yield text, lambda new_text: connection.execute(SAVE, [new_text, id])


def main(address: str, id: str, words: str) -> None:
    with ConnectionPool(address, open=True) as pool:
        with pool.connection() as connection:
            connection.execute(TABLE)
        conversation = cantrip.Conversation(store=PostgresStore(pool), id=id)
        template = cantrip.Template("{% messages sys.transcript() %}")
        prompt = conversation.render(template, input=words)
        print(prompt.text, end="")
        prompt.reply("Noted.")  # a real program passes its model's answer to prompt.request()


if __name__ == "__main__":
    main(*sys.argv[1:])
