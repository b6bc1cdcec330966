"""The database's layout, as the scripts that build it. `postgres.py` translates their types."""

from backline_server.store.errors import StoreError

APPLICATION_ID = int.from_bytes(b"BkLn")

# A database at version N has had the first N scripts. Add scripts; never edit a released one.
MIGRATIONS: tuple[str, ...] = (
    # Release 0.1.0
    """
    CREATE TABLE accounts (
        id TEXT PRIMARY KEY,
        name TEXT NOT NULL,
        folded_name TEXT NOT NULL UNIQUE,
        created REAL NOT NULL,
        banned INTEGER NOT NULL DEFAULT 0,
        profile TEXT NOT NULL DEFAULT '{}'
    );
    CREATE TABLE keys (fingerprint TEXT PRIMARY KEY, account TEXT NOT NULL REFERENCES accounts);
    CREATE INDEX keys_by_account ON keys (account);
    CREATE TABLE sources (digest TEXT PRIMARY KEY, body TEXT NOT NULL);
    CREATE TABLE tables (
        code TEXT PRIMARY KEY,
        sources TEXT NOT NULL,
        players INTEGER NOT NULL,
        options TEXT NOT NULL,
        settings TEXT NOT NULL,
        opened REAL NOT NULL,
        length INTEGER NOT NULL,
        listing TEXT NOT NULL
    );
    CREATE TABLE running (
        code TEXT PRIMARY KEY REFERENCES tables,
        address TEXT NOT NULL,
        private INTEGER NOT NULL,
        active REAL NOT NULL,
        bot_to_act INTEGER NOT NULL DEFAULT 0,
        clock_due REAL,
        clock_paused_at REAL
    ) WITHOUT ROWID;
    CREATE TABLE journal (
        code TEXT NOT NULL REFERENCES tables,
        number INTEGER NOT NULL,
        written REAL NOT NULL,
        entry TEXT NOT NULL,
        PRIMARY KEY (code, number)
    ) WITHOUT ROWID;
    CREATE TABLE seated (
        code TEXT NOT NULL REFERENCES tables,
        person TEXT NOT NULL,
        seat INTEGER NOT NULL,
        ended REAL,
        PRIMARY KEY (code, person)
    ) WITHOUT ROWID;
    CREATE INDEX seated_by_person ON seated (person, ended);
    CREATE TABLE chat (
        id INTEGER PRIMARY KEY,
        code TEXT NOT NULL REFERENCES tables,
        written REAL NOT NULL,
        line TEXT NOT NULL
    );
    CREATE INDEX chat_by_table ON chat (code, id);
    CREATE TABLE server (last_seen REAL NOT NULL);
    """,
    # Release 0.2.0
    """
    ALTER TABLE accounts ADD COLUMN may_send INTEGER NOT NULL DEFAULT 0;
    CREATE TABLE uploads (
        author TEXT NOT NULL REFERENCES accounts,
        folded_name TEXT NOT NULL,
        name TEXT NOT NULL,
        game TEXT NOT NULL,
        digest TEXT NOT NULL,
        version INTEGER NOT NULL DEFAULT 1,
        listed INTEGER NOT NULL DEFAULT 0,
        sent REAL NOT NULL,
        body TEXT NOT NULL,
        PRIMARY KEY (author, folded_name)
    );
    CREATE TABLE upload_tables (
        author TEXT NOT NULL,
        folded_name TEXT NOT NULL,
        code TEXT NOT NULL REFERENCES tables,
        new_bytes INTEGER NOT NULL
    );
    CREATE INDEX upload_tables_by_upload ON upload_tables (author, folded_name);
    CREATE TABLE notes (
        code TEXT NOT NULL REFERENCES tables,
        number INTEGER NOT NULL,
        written REAL NOT NULL,
        seat INTEGER NOT NULL,
        moves INTEGER NOT NULL,
        length INTEGER NOT NULL,
        text TEXT NOT NULL,
        PRIMARY KEY (code, number)
    );

    CREATE TABLE presence (process TEXT PRIMARY KEY, sessions TEXT NOT NULL);
    CREATE TABLE lobby_chat (
        number INTEGER PRIMARY KEY,
        written REAL NOT NULL,
        person TEXT NOT NULL,
        name TEXT NOT NULL,
        guest INTEGER NOT NULL,
        address TEXT NOT NULL,
        text TEXT NOT NULL,
        removed INTEGER NOT NULL DEFAULT 0
    );
    CREATE TABLE invitations (
        code TEXT NOT NULL REFERENCES tables,
        sender TEXT NOT NULL,
        sender_name TEXT NOT NULL,
        recipient TEXT NOT NULL,
        recipient_name TEXT NOT NULL,
        address TEXT NOT NULL,
        answer TEXT NOT NULL,
        told INTEGER NOT NULL DEFAULT 0,
        sent REAL NOT NULL,
        PRIMARY KEY (recipient, code, sender)
    );
    CREATE INDEX invitations_by_sender ON invitations (sender);
    CREATE TABLE chat_read (
        code TEXT NOT NULL REFERENCES tables,
        person TEXT NOT NULL,
        last_id INTEGER NOT NULL,
        PRIMARY KEY (code, person)
    );
    INSERT INTO chat_read
        SELECT seated.code, person, max(id) FROM seated JOIN chat ON chat.code = seated.code
        WHERE ended IS NULL GROUP BY seated.code, person;

    CREATE TABLE processes (id TEXT PRIMARY KEY, alive_until REAL NOT NULL);
    ALTER TABLE running ADD COLUMN runner TEXT NOT NULL DEFAULT '';
    ALTER TABLE accounts ADD COLUMN link TEXT;
    ALTER TABLE accounts ADD COLUMN link_ends REAL;
    CREATE INDEX accounts_by_link ON accounts (link);
    CREATE INDEX banned_accounts ON accounts (id) WHERE banned = 1;

    CREATE TABLE looked (
        code TEXT NOT NULL REFERENCES tables,
        person TEXT NOT NULL,
        log_lines INTEGER NOT NULL,
        PRIMARY KEY (code, person)
    );

    CREATE TABLE ratings (
        person TEXT NOT NULL,
        game TEXT NOT NULL,
        mu REAL NOT NULL,
        sigma REAL NOT NULL,
        games INTEGER NOT NULL,
        PRIMARY KEY (person, game)
    );
    CREATE INDEX ratings_by_game ON ratings (game, mu);
    CREATE TABLE rated_games (
        code TEXT PRIMARY KEY REFERENCES tables,
        number INTEGER NOT NULL UNIQUE
    );
    CREATE TABLE rating_changes (
        code TEXT NOT NULL REFERENCES tables,
        seat INTEGER NOT NULL,
        mu_before REAL NOT NULL,
        mu_after REAL NOT NULL,
        PRIMARY KEY (code, seat)
    );
    CREATE TABLE merges (
        number INTEGER PRIMARY KEY,
        after_game INTEGER NOT NULL,
        account TEXT NOT NULL,
        heir TEXT NOT NULL
    );

    CREATE TABLE host_key (private_key TEXT NOT NULL);
    CREATE TABLE banned_addresses (network TEXT PRIMARY KEY);
    CREATE TABLE admin_orders (
        number INTEGER PRIMARY KEY,
        written REAL NOT NULL,
        kind TEXT NOT NULL,
        target TEXT NOT NULL
    );
    CREATE TABLE reports (
        process TEXT PRIMARY KEY,
        written REAL NOT NULL,
        last_order INTEGER NOT NULL,
        origins TEXT NOT NULL,
        report TEXT NOT NULL
    );

    CREATE TABLE alert_addresses (
        account TEXT PRIMARY KEY REFERENCES accounts ON DELETE CASCADE,
        channel TEXT NOT NULL,
        address TEXT NOT NULL
    );
    CREATE TABLE alert_codes (
        letter TEXT PRIMARY KEY,
        account TEXT NOT NULL,
        mailbox TEXT NOT NULL,
        origin TEXT NOT NULL,
        sent REAL NOT NULL,
        channel TEXT NOT NULL DEFAULT '',
        address TEXT NOT NULL DEFAULT '',
        code TEXT NOT NULL DEFAULT '',
        tries INTEGER NOT NULL DEFAULT 0
    );
    CREATE TABLE alerts (
        code TEXT NOT NULL REFERENCES tables,
        account TEXT NOT NULL,
        length INTEGER NOT NULL,
        turn INTEGER,
        due REAL,
        tries INTEGER NOT NULL,
        PRIMARY KEY (code, account)
    );
    """,
)


def refuse_newer(version: int, database: object) -> None:
    if version > len(MIGRATIONS):
        raise StoreError(
            f"{database} was written by a newer Backline (schema {version}, and this one reads up"
            f" to {len(MIGRATIONS)}); upgrade Backline"
        )
