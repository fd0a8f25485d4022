"""The general rule: a value that looks like a password, near a word that means credentials.

It needs no grammar, so it serves prose, tables, tracebacks and any language alike. The less a value
looks like a password, the more its surroundings must say that it is one.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator

from . import values
from .names import split_words
from .text import DIGITS, REACH, Span, line_after, line_before, occurrences

# Words that say that a password is meant. A cue of up to five Latin letters does not count inside a word.
_STRONG_CUES = (
    "password,passwd,passphrase,passcode,pwd,pw,rootpw,bindpw,requirepass,psk,secret,credential,creds,noecho,"
    "securestring,api key,access key,license key,passwort,kennwort,zugangsdaten,wachtwoord,mdp,"
    "identifiants,contraseña,contrasena,clave,credenciales,senha,parola,lösenord,passord,adgangskode,"
    "salasana,hasło,haslo,heslo,jelszó,şifre,sifre,sandi,mật khẩu,парол,κωδικ,סיסמ,مرور,पासवर्ड,รหัสผ่าน,"
    "hashpw,mot de passe,密码,密碼,口令,パスワード,暗証,비밀번호,비번,암호"
).split(",")
# Words that say that someone is signing in, and programs that do.
_WEAK_CUES = (
    "pass,login,logon,log in,logged in,signin,sign in,auth,authenticat,connect,user,users,username,superuser,"
    "admin,root,account,keystore,crypt,encrypt,decrypt,unlock,sensitive,basic,btoa,dsn,jdbc,proxy,wifi,ssid,"
    "vpn,smtp,imap,ftp,ldap,simple_bind,amqp,mqtt,benutzer,usuario,utilisateur,логин,账号,登录,ログイン,"
    "token,apikey,api_key,pin,pgpass,useradd,ssh,sudo,kinit,lftp,ldapsearch,snmpwalk,xfreerdp,"
    "sql,mysql,psql,sqlcmd,sqlplus,sequelize,postgres,"
    "mariadb,mongo,redis,neo4j,rabbitmq,minioadmin,vault,openssl,keytool,gpg,7z,zip,http -a,https -a,-u"
).split(",")
_LINES_REACHED = 6
_CHARACTERS_REACHED = 400
_MANY_VALUES = 1000
_DENSEST_TEXT = 24  # Characters for each value.
_CONTINUED_LINE = ("\\", ",", "(", "[")

# What ends a value as a space does: a query's next field, a host or a tag.
_SEPARATOR = r"&(?=\w{1,30}=)|@(?=tcp\(|[a-z][\w.-]{0,60}:\d)|</?[a-z]{1,12}>"
# A run of text, and what may stand in it before a value: brackets, `-p` or `name=`.
_CHUNK = r"""(?<![^\s"'`\\«»])(?=[^\s"'`\\«»]*?(?:[\d!@#$%^&*]|[a-z][A-Z].?[A-Z]))[^\s"'`\\«»]{6,}"""
_LEAD = r"[(\[{]*(\*\*|>|-p(?=[a-z]*[^a-z-])|(/\w+:|[A-Za-z_-]{3,}[:=>,]|[a-z]{4,}/(?!.*/))+)?"
_PART = r"[^,;:=/|()\[\]{}<>]{6,}"
_TABLE_ROW = r"[ \r]*\n(?=.{0,200}?(?:[|\t,;]|\S  |--))(.*)"

# These are matched at the end of the text before a value.
_LABEL = r"""([\w-]{1,40})["'`\]*]{0,3}[ \t]*([:=]>?|[ \t])[ \t]*["'`]?$"""
_CODE = r"\w[(\[][^)\]]*$|[!=]= $|(::|[.$&]|(?<!\*)\*)$|\b(const|let|var|def|class|return|import) $"
_PASSWORD_PLACE = (
    r"""([\s"']-[pPwaAk]|/p:|(?i:value|default|\bwith|@\S+ and)"?|\w /|<<<)[\s"',=:>]{0,9}$"""  # -p …
    r"""|[\s"'][\w.@-]{2,40}[:/,]$"""  # bob:…
    r"""|\w\([^\[]*["'],\s*["']$|(fill|type|keys|Some)\(["']$"""  # connect("bob", "…"), fill("…")
)
# Labels that say what else a value is.
_OTHER_THINGS = set(
    "id ids uuid cid hash sha digest checksum integrity fingerprint commit revision version nonce address "
    "name username host hostname server image class type algorithm model branch file path table index".split()
)
_WORDS_BEFORE_NAMES = set("user u for on in of from by at than via see the a an".split())


class _Cues:
    """Where the cues of one list begin in a text."""

    def __init__(self, text: str, lowered: str, cues: list[str]) -> None:
        self.positions: list[int] = []
        for cue in filter(lowered.__contains__, cues):
            is_short = len(cue) <= 5 and cue.isascii()
            for start in occurrences(lowered, cue):
                if not is_short or (_is_word_edge(text, start) and _is_word_edge(text, start + len(cue))):
                    self.positions.append(start)
        self.positions.sort()

    def within(self, start: int, end: int) -> bool:
        return bisect_left(self.positions, start) < bisect_left(self.positions, end)


def nearby_secrets(text: str, lowered: str) -> Iterator[Span]:
    # Escapes are read as what they stand for. Every replacement keeps the offsets.
    for escape, meaning in (("\\r", "  "), ("\\n", " \n"), ("\\t", " \t"), ('\\"', ' "'), ("│", "|")):
        text = text.replace(escape, meaning)
    strong, weak = _Cues(text, lowered, _STRONG_CUES), _Cues(text, lowered, _WEAK_CUES)
    if not strong.positions and not weak.positions:
        return
    if not text.isascii():  # The scripts after Cyrillic include those that are written without spaces.
        text = text.translate({ord(letter): " " for letter in set(text) if letter > "\u052f"})
    text = re.sub(_SEPARATOR, lambda match: " " * len(match[0]), text)
    yield from _password_columns(text, strong)
    spans: list[Span] = []
    for chunk in re.finditer(_CHUNK, text):
        reach = chunk.start() - _CHARACTERS_REACHED, chunk.end() + REACH
        if strong.within(*reach) or weak.within(*reach):
            spans += _values(chunk[0], chunk.start())
    if len(spans) > max(_MANY_VALUES, len(text) / _DENSEST_TEXT):
        # No ordinary text is so full of them, and weighing each one's surroundings would stall a hook.
        yield from (span for span in spans if values.may_be_password(text[span[0] : span[1]]))
        return
    announced = [span for span in spans if _is_announced(text, *span, strong, weak)]
    # A password is often typed twice, and the cue may stand near only one of them.
    passwords = set(filter(values.is_password_like, {text[start:end] for start, end in announced}))
    yield from announced + [(start, end) for start, end in spans if text[start:end] in passwords]


def _values(chunk: str, offset: int) -> Iterator[Span]:
    """The values in a chunk: all of it, if it is one jumble."""
    whole = re.sub(_LEAD, "", chunk, count=1)
    offset += len(chunk) - len(whole)
    whole = whole.removesuffix("**").rstrip(",;.:)]}")
    if whole.startswith(("${", "$(", "{{", "arn:", "sha512-")) or "://" in chunk:
        return
    if values.is_generated(whole) or values.is_base64(whole):
        yield offset, offset + len(whole)
        return
    if re.match(r"[.~]?/[^:]*$", whole) or whole.count("/") > 2:
        return
    for part in re.finditer(_PART, whole):
        value = part[0].rstrip(".?")
        yield offset + part.start(), offset + part.start() + len(value)


def _is_announced(text: str, start: int, end: int, strong: _Cues, weak: _Cues) -> bool:
    """Whether the surroundings of a value say that it is a password."""
    value, before, after = text[start:end], line_before(text, start), line_after(text, end)
    paragraph_start, statement_start = _context_starts(text, start - len(before))
    is_in_paragraph = strong.within(paragraph_start, start)
    is_in_statement = weak.within(statement_start, start) or weak.within(end, end + len(after))
    is_named_on_line = strong.within(start - len(before), start) or strong.within(end, end + len(after[:20]))
    if not (is_in_paragraph or is_in_statement or strong.within(end, end + len(after))):
        return False
    is_candidate = values.may_be_password(value) or values.is_base64(value)
    if not is_candidate or values.is_placeholder(value) or before.endswith(("\\", "base64,")):
        return False
    label, is_assigned = _label(before)
    if label in _OTHER_THINGS and (is_assigned or not is_named_on_line):
        return False
    is_quoted = any(before.count(quote) % 2 == 1 for quote in "\"'`")
    is_code = not is_quoted and (re.search(_CODE, before[-100:]) or after.startswith(("=", " = ", "(")))
    if values.is_password_like(value):
        return not (is_code and value.isidentifier())
    # What is left, such as hunter2, could as well be a variable, a user or a host.
    if is_code or after.startswith("/") or values.is_expression(value + after[:2]):
        return False
    if values.is_hex(value) and (6 < len(value) < 16 or label in _OTHER_THINGS):
        return False
    if re.search(_PASSWORD_PLACE, before[-80:]):
        return is_in_paragraph or (is_in_statement and value.isalnum())
    if len(re.findall(r"[-_#]|[A-Z][a-z]", value)) > 2 and not strong.within(start - 25, start):
        return False  # More likely the name of a branch or a test.
    if not (before + after).strip(" \t+-\"'`"):
        return strong.within(start - 80, start)
    if is_assigned:
        return is_named_on_line and strong.within(start - 50, start)
    return is_named_on_line and label not in _WORDS_BEFORE_NAMES


def _context_starts(text: str, line_start: int) -> tuple[int, int]:
    """Where the few lines above this one begin, and where its statement does."""
    above = text[max(line_start - _CHARACTERS_REACHED, 0) : line_start].splitlines(keepends=True)
    above = above[-_LINES_REACHED:]
    paragraph_start, statement_start = line_start - len("".join(above)), line_start
    while above and above[-1].rstrip().endswith(_CONTINUED_LINE):
        statement_start -= len(above.pop())
    return paragraph_start, statement_start


def _label(before: str) -> tuple[str, bool]:
    """The last word before a value, and whether `=` or `:` follows that word."""
    match = re.search(_LABEL, before[-60:])
    if not match or not (words := split_words(match[1])):
        return "", False
    return words[-1].rstrip(DIGITS), bool(match[2].strip())


def _password_columns(text: str, strong: _Cues) -> Iterator[Span]:
    """The cells below a heading such as "Password", however long the table is."""
    table_end = 0
    for position in strong.positions:
        if position < table_end:
            continue
        start, table_end = (
            position - len(line_before(text, position)),
            position + len(line_after(text, position)),
        )
        headings = text[start:table_end]
        if not re.search(r"[|\t,;]|\S  ", headings) or re.search(r"[\d=({.:]|\w \w+ \w+ \w", headings):
            continue
        cell = re.compile(r"(?:^|[|\t,;])[^|\t,;]*" if re.search(r"[|\t,;]", headings) else r"\S+(?: \S+)*")
        columns = [
            strong.within(start + each.start(), start + each.end()) for each in cell.finditer(headings)
        ]
        while row := re.compile(_TABLE_ROW).match(text, table_end):
            table_end = row.end()
            for holds_passwords, each in zip(columns, cell.finditer(row[1]), strict=False):
                value = each[0].strip("|\t,; \r\"'`")
                if holds_passwords and values.may_be_password(value) and not values.is_placeholder(value):
                    offset = row.start(1) + each.start() + each[0].index(value)
                    yield offset, offset + len(value)


def _is_word_edge(text: str, position: int) -> bool:
    """Whether a word, or a part of a snake_case or camelCase name, begins or ends here."""
    pair = text[max(position - 1, 0) : position + 1]
    is_inside = len(pair) == 2 and pair.isalnum() and pair.isascii() and pair[1].isalpha()
    starts_part = pair[:1].islower() and pair[1:].isupper() and text[position + 1 : position + 2].islower()
    return not is_inside or starts_part
