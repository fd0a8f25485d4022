import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.secret_samples import HEX, KEY_BODY, TOKEN_SAMPLES, key_marker, noise, private_key_lines

from cogniz_hooks.redaction import block_start, redact, tokens

# In the tables below, § is where the secret goes.
RANDOM = noise(32)

RULE_SAMPLES = {
    "basic-auth-call": ['get(url, auth=("bob", "§"))', "HTTPBasicAuth(user, '§')"],
    "bearer": ["send Bearer § with it"],
    "chpasswd": ['echo "root:§" | chpasswd'],
    "gh-secret": ["gh secret set DEPLOY --body §"],
    "login-call": ['smtp.login(user, "§")', 'request.SetBasicAuth("admin", "§")', "jwt.sign(claims, '§')"],
    "oracle-jdbc": ["jdbc:oracle:thin:scott/§@db:1521"],
    "pdo": ["new PDO('mysql:host=db', 'root', '§');"],
    "piped-password": ["echo § | docker login -u bob --password-stdin"],
    "piped-sudo": ["echo '§' | sudo -S apt update"],
    "curl-cookie": ["curl -b '§' a.test"],
    "curl-user": ["curl -s -u bob:§ https://a.test", "curl a.test \\\n  --user 'bob:§'", 'curl -su "bob:§"'],
    "htpasswd": ["htpasswd -bc users bob §"],
    "login": ["docker login -u bob -p § registry.test", "az login --service-principal -p '§'"],
    "mongo": ["mongosh -u bob -p § app"],
    "mysql": ["mysql -u root -p§ app", "mysqldump -p'§' app"],
    "netrc": ["machine a.test\n  login bob\n  password §\n"],
    "openssl": ["openssl rsa -passin pass:§ -in a.pem"],
    "putty-key": ["Private-Lines: 1\n§\nPrivate-MAC: 0"],
    "redis-cli": ["redis-cli -h db -a § ping"],
    "redis-conf": ["requirepass §\nport 6379"],
    "sql-identified": ["CREATE USER a IDENTIFIED BY '§';", "alter user a identified with b by '§'"],
    "sqlcmd": ["sqlcmd -U sa -P §"],
    "sshpass": ["sshpass -p § ssh host", 'sshpass -p "§" ssh -p 22 host'],
    "url-password": [
        "postgres://bob:§@db:5432/app",
        "redis://:§@cache",
        "git+https://bob:§@a.test/b/c@v1",
        "https://bob:§@a.test/?to=c@d.test",
    ],
    "url-signature": [
        "https://a.blob.core.windows.net/b?sv=2022-11-02&sig=§&se=1",
        "s3://b?X-Amz-Signature=§",
    ],
    "url-token": ["https://§@github.com/a/b.git"],
    "webhook": ["https://hooks.slack.com/services/§", "https://discord.com/api/webhooks/§"],
    "zip": ["unzip -P § a.zip"],
}

# Here even a plain word is a secret.
SETTINGS = [
    "DB_PASSWORD=§",
    "DB_PASS=§\nDB_HOST=db",
    "export API_KEY='§'",
    "GITHUB_TOKEN=§",
    "PGPASSWORD=§ psql -h db",
    "+JWT_SECRET=§",
    "SECRET_KEY_PROD=§",
    "ENV DB_PASSWORD §",
    "ENV A=1 DB_PASSWORD=§ B=2",
    "docker run -e MYSQL_ROOT_PASSWORD=§ mysql",
    "echo ${DB_PASSWORD:-§}",
    '$env:DB_PASSWORD = "§"',
    "db:\n  password: §\n  host: db",
    "  client_secret: §  # rotate",
    "  - POSTGRES_PASSWORD=§",
    "password: |\n  §\nhost: db",
    "- name: DB_PASSWORD\n  value: §\n- name: HOST",
    '{"name": "DB_PASSWORD", "value": "§"}',
    "[db]\npassword = §\nhost = db",
    "spring.datasource.password=§",
    "//registry.npmjs.org/:_authToken=§",
    'password = "§"',
    'password = """§"""',
    'password: str = "§"',
    'user, password = name, "§"',
    'api_key: str | None = "§"',
    'password: SecretStr = SecretStr("§")',
    'secret_key: str = Field(default="§")',
    'connect(user="bob", password="§", port=1)',
    'SECRET_KEY = (\n    "§"\n)',
    'os.environ["DB_PASSWORD"] = "§"',
    'os.getenv("APP_SECRET", "§")',
    "os.environ.get('DB_PASSWORD', '§')",
    'if password == "§":',
    "const apiKey = `§`;",
    "const secret = process.env.JWT_SECRET || '§';",
    "{ user: 'bob', pass: '§' }",
    'dbPassword := "§"',
    'var password string = "§"',
    'const PASSWORD: &str = "§";',
    "'password' => '§',",
    "define('DB_PASSWORD', '§');",
    'private const string ClientSecret = @"§";',
    'source.setPassword("§");',
    '#define WIFI_PASSWORD "§"',
    '{"user":"bob","password":"§"}',
    "<password>§</password>",
    '<add key="ApiKey" value="§" />',
    '<db user="bob" password="§"/>',
    "Server=db;User Id=sa;Password=§;Encrypt=true",
    "AccountName=a;AccountKey=§;EndpointSuffix=core.windows.net",
    "psql 'host=db password=§ dbname=app'",
    "CREATE ROLE bob WITH LOGIN PASSWORD '§';",
    "https://a.test/?user=bob&password=§&next=1",
    "tool --password § --verbose",
    "tool --api-key=§",
    'run(["tool", "--password", "§"])',
    "keytool -storepass § -list",
    "X-Api-Key: §\nHost: a.test",
    'curl -H "X-Api-Key: §" a.test',
    "Authorization: Basic §\nHost: a.test",
    "curl -H 'Authorization: Bearer §' a.test",
    '{"Authorization": "Token §", "Accept": "*/*"}',
    'request.setHeader("Authorization", "Bearer §")',
    'the password is "§"',
]

# Here it has to look like one.
SENTENCES = [
    "define( 'DB_PASSWORD', '§' );",
    'page.fill("#password", "§")',
    "DATABASE_DSN=root:§@tcp(db:3306)/app",
    "kind: Secret\nmetadata:\n  name: db\ndata:\n  db-url: §\n---\nkind: ConfigMap\ndata:\n  size: large",
    "the password is §",
    "The password for the staging database is §, I think.",
    "log in as bob with password § and look",
    "I changed the password to §.",
    "my api key: §",
    "use this token: § please",
    "**Password:** §",
    "the password is `§`",
    "tool --token=§",
    "tool --token § run",
    'token = "§"',
    "- name: CI_TOKEN\n  value: §",
]

# Here it has to be random.
VAGUE_NAMES = [
    'key = "§"',
    "OPENAI_KEY=§",
    "my key is §",
    "here is the token §",
    "here is my API key:\n\n§\n",
    "https://a.test/?key=§&q=1",
    "aws configure set aws_secret_access_key §",
    "Authorization: Custom §",
    "Authorization: §",
]

UNCHANGED = [
    "",
    "token = lexer.next_token()",
    "password: str",
    "password: Optional[str] = None",
    "def login(user: str, password: str, retries=3): ...",
    "password: string;",
    'def login(user, password):\n    """Open a connection."""',
    'NAME_PAT = "[a-zA-Z][a-z0-9-]*"',
    'user_pass = "%s:%s" % pair',
    "max_tokens=4096",
    "MAX_TOKENS=4096",
    "Client(api_key=api_key, token=token2)",
    "connect(password=db_password)",
    "self.password = password",
    "    password = hashed",
    "user, password = pair",
    "{ password: hashed, user }",
    'key = "name"',
    'token = "identifier"',
    'EOS_TOKEN = "<|endoftext|>"',
    'API_KEY_HEADER = "X-Api-Key"',
    'API_KEY = "OPENAI_API_KEY"',
    'api_key = os.environ["API_KEY"]',
    "const secret = process.env.JWT_SECRET;",
    "password = settings.db2.password",
    'password = input("Password: ")',
    'print("password=" + password + "&")',
    'fields = ("user", "password", "email")',
    'parser.add_argument("--password", help="for the database")',
    '{"Authorization": f"Bearer {token}"}',
    'curl -H "Authorization: Bearer $TOKEN" a.test',
    "Authorization: Bearer <token>",
    "cookie = jar.get(name)",
    "DB_PASSWORD=${DB_PASSWORD}",
    "DB_PASSWORD=$PASSWORD",
    "DB_PASSWORD=$(cat file)",
    "DB_PASSWORD=\nDB_HOST=db",
    "API_KEY=YOUR_API_KEY_HERE",
    "token: ${{ secrets.GITHUB_TOKEN }}",
    "password: '{{ vault_password }}'",
    "password:\n  type: string",
    "password: required",
    '"@inquirer/password": "^4.0.1"',
    'type = hidden ? "password" : "text"',
    '<input name="password" value={typed} />',
    "PASS: test_login",
    "Pass `retries=3` to pass the test",
    "PASSWORD_FILE=/run/secrets/db",
    "PWD=/home/bob/src",
    "private_key: ~/.ssh/id_ed25519",
    "postgres://bob:${PASSWORD}@db/app",
    "http://localhost:8000/users/@bob",
    "ssh://git@github.com:22/a/b.git",
    "mysql -u root -p app",
    "docker run -p 8080:80 -u 1000:1000 app",
    "docker login --password-stdin",
    "Use the --password option.",
    "password: The password to log in with.",
    "The password is hashed with sha256, and the token is valid for 3600s.",
    "The key is to pass the token to `parse2`.",
    "Fix password reset in auth.py:120",
    f"commit {noise(40, HEX)}",
    f'key = "{noise(64, HEX)}"',
    f'CACHE_KEY = "{noise(64, HEX)}"',
    "key: 3f2b8c1e-7a4d-4e9b-b6c5-0d1e2f3a4b5c",
    "src/task-runner-for-the-2nd-queue/sk-learn-compatible-model2.py",
    "mp_context_for_worker_2_processes",
    f'if line.startswith("{key_marker("BEGIN")}"):\n    parse(line)',
    f'header = "{key_marker("BEGIN")}\\n"\nfooter = "{key_marker("END")}"',
    "\n".join(private_key_lines("PUBLIC KEY")),
    "İstanbul ß </private> \ud800",
]


def assert_redacts(template, secret):
    for text in (template, template.replace("\n", "\r\n"), f"İİ first line\n{template}\nlast line"):
        expected = text.replace("§", "[redacted]")
        assert redact(text.replace("§", secret)) == expected
        assert redact(expected) == expected


def test_every_token_has_a_sample():
    assert TOKEN_SAMPLES.keys() == tokens.TOKENS.keys() | tokens.SHAPES.keys()


@pytest.mark.parametrize("name", TOKEN_SAMPLES)
def test_token_is_found_by_its_shape(name):
    for template in ("§", "see (§), then", '"a\\n§"', "x=§&y=1"):
        assert_redacts(template, TOKEN_SAMPLES[name])


@pytest.mark.parametrize("name", RULE_SAMPLES)
def test_secret_is_found_by_its_place(name):
    for template in RULE_SAMPLES[name]:
        assert_redacts(template, f"sid={RANDOM}" if name == "curl-cookie" else RANDOM)


@pytest.mark.parametrize("template", SETTINGS)
def test_setting(template):
    for secret in ("changeit", "hunter2", "s3cr3t!x", noise(40, HEX), noise(400) + "/+=="):
        assert_redacts(template, secret)


@pytest.mark.parametrize("template", SETTINGS)
def test_setting_inside_a_json_string(template):
    assert "hunter2" not in redact(json.dumps({"text": "first\n" + template.replace("§", "hunter2")}))


@pytest.mark.parametrize("template", SENTENCES)
def test_sentence(template):
    for secret in ("hunter2!x", RANDOM, noise(40, HEX)):
        assert_redacts(template, secret)


@pytest.mark.parametrize("template", VAGUE_NAMES)
def test_vague_name(template):
    assert_redacts(template, RANDOM)


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        ('"password": "§"', "correct horse battery"),
        ("password: §", "correct horse battery"),
        ('password = "§"', 'a\\"b c'),
        ('password = "§', "cut short"),
        ('password = "§"', "pässwörd"),
        ("DB_PASSWORD=§", "password"),
        ("DB_PASSWORD=§", "a(b;c#d&e,f"),
        ("DB_PASSWORD=§", "$2b$12$" + RANDOM),
        ("DB_PASSWORD=§", "my.pass"),
        ("password: §", "12345678"),
        ("password: §", "!w(qBR@tX.N20z"),
        ("the password is §", "k[9$Lm#2(xQ7"),
        ("password: §", "Summer.2024"),
        ("password: §", "my_secret_password"),
        ("  secret: >-\n    §\n  host: db", "first\n    second"),
        ("mysql://bob:§@db/app", "p@ss/w:rd"),
        ("Cookie: §\nHost: a.test", "theme=dark; sid=abc"),
        ("curl -H 'Cookie: §' a.test", "sid=abc; theme=dark"),
        ('{"Set-Cookie": "§"}', "sid=abc; HttpOnly"),
        ("Authorization: Digest §", 'username="bob", response="abc"'),
        ('api_key = "§"', "3f2b8c1e-7a4d-4e9b-b6c5-0d1e2f3a4b5c"),
    ],
)
def test_awkward_value(template, secret):
    assert_redacts(template, secret)


@pytest.mark.parametrize("text", UNCHANGED, ids=ascii)
def test_ordinary_text_is_unchanged(text):
    assert redact(text) == text


def test_a_password_of_several_words_in_yaml():
    assert redact("db:\n  password: Blue Horse 42\n  port: 5") == "db:\n  password: [redacted]\n  port: 5"


def test_known_secrets():
    assert redact("a opensesame b short", iter(["opensesame", "short", ""])) == "a [redacted] b short"
    assert redact("[redacted] abcdefgh", ["redacted", "abcdef", "cdefgh"]) == "[redacted] [redacted]"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a <private>b</private> c <private>d</private>", "a [private] c [private]"),
        ("İ <PRIVATE>b\nc</Private> d", "İ [private] d"),
        ("a <private>b <private>c</private> d</private> e", "a [private] e"),
        ("a </private> b <private>c\nd", "a </private> b [private]"),
        ("password=<private>b</private>", "password=[private]"),
    ],
)
def test_private_block(text, expected):
    assert redact(text) == expected


@pytest.mark.parametrize("kind", ["PRIVATE KEY", "OPENSSH PRIVATE KEY", "PGP PRIVATE KEY BLOCK"])
@pytest.mark.parametrize(
    "separator", ["\n", "\r\n", "\\n", "\\\\n", "\n    ", "\n+", "\n# ", '\\n" +\n  "', " "]
)
@pytest.mark.parametrize("part", [slice(None), slice(-1), slice(1, None)], ids=["whole", "head", "tail"])
def test_private_key(kind, separator, part):
    assert_redacts("Look at this:\n§\nWhat is wrong?", separator.join(private_key_lines(kind)[part]))


def test_unterminated_key_with_headers():
    lines = [key_marker("BEGIN"), "Proc-Type: 4,ENCRYPTED", "DEK-Info: AES-128-CBC,00", "", *KEY_BODY]
    assert redact("\n".join(lines)) == "[redacted]"


@pytest.mark.parametrize(
    "block",
    ["<Private>a\n<private>b</private>\nc</private>", "\n".join(private_key_lines())],
    ids=["tag", "key"],
)
def test_block_start_is_the_start_of_the_open_block(block):
    before = f"İ {block}\nbetween them\n"
    text = f"{before}{block}\nafter it"
    inside = range(len(before), len(before) + len(block))
    for position in range(len(before) - 5, len(text) + 1):
        assert block_start(text, position) == (len(before) if position in inside else position)


def test_block_start_without_an_end():
    assert block_start("a <private> b", 13) == 2
    code = f'if line == "{key_marker("BEGIN")}":\n    parse(line)'
    assert block_start(code, len(code)) == len(code)


quick = settings(derandomize=True, database=None, deadline=None, max_examples=200)
fragments = st.sampled_from(
    [
        *"\"'`\\=:,;@()[]{}|& \n",
        *("\r\n", "\\n", "password", "API_KEY", "token", "--secret", " is ", "Cookie: ", "Authorization: "),
        *("Bearer ", "hunter2", RANDOM, "a://b:", "curl -u ", "[redacted]", "İ", *private_key_lines()),
    ]
)
surroundings = st.lists(fragments | st.text(max_size=3), max_size=12).map("".join)


@quick
@given(surroundings, st.sampled_from(["", "<private>", "</private>"]), surroundings)
def test_idempotent(before, tag, after):
    once = redact(before + tag + after)
    assert redact(once) == once


@quick
@given(surroundings, st.sampled_from(sorted(TOKEN_SAMPLES.values())), surroundings)
def test_token_is_found_in_any_surroundings(before, token, after):
    assert token[-12:] not in redact(f"{before} {token} {after}")


@quick
@given(surroundings, st.sampled_from(SETTINGS), surroundings)
def test_setting_is_found_between_any_lines(before, template, after):
    assert "opensesame7" not in redact(f"{before}\n{template.replace('§', 'opensesame7')}\n{after}")
