"""Every way to write a word finds it: its forms, its accents and case, and the signs and digits in it."""

import json

import pytest

from tests.search.support import routes
from tests.support.docs import client_of

# For each locale: a page's text, and the queries that must find that page first.
PAGES = {
    "en": [
        ("Signed JWTs expire.", ["JWT", "jwts"]),
        ("Put a CDN in front.", ["CDNs", "cdns"]),
        ("Start two VMs.", ["VM", "vms"]),
        ("Set num_gpus first.", ["GPU", "GPUs"]),
        ("Authorization needs a colour.", ["authorisation", "color"]),
        ("Rebuild the indices of each child.", ["index", "children"]),
        ("We support OAuth2 only.", ["oauth", "OAuth 2.0"]),
        ("The server speaks HTTP/2.", ["http2"]),
        ("Fault E4012 means a stale lock.", ["4012", "e4012"]),
        ("The limit is 10,000 rows.", ["10000", "10,000", "10_000"]),
        ("Hold 25000 crates.", ["25,000"]),
        ("Needs C++17 or later.", ["C++", "c++17"]),
        ("Plan C has 17 seats.", ["plan C"]),
        ("Records need C#9.", ["C#"]),
        ("Run on .NET 8.", [".NET"]),
        ("The net amount, net of fees.", ["net"]),
        ("| Sign | Use |\n|---|---|\n| `??` | Default |\n| `\\|\\|` | Either |", ["??", "||", "what does `??` do?"]),
        ("```js\nif (a !== b) stop()\n```", ["!=="]),
        ("## The pipe (|>)\n\nPasses it on.", ["|>"]),
        ("Filter with a `WHERE` clause.", ["WHERE", "WHERE clause", "where"]),
        ("## Contract clauses\n\nEach clause is numbered.", ["numbered clause"]),
        ("Open it in a `with` block.", ["with", "with block"]),
        ("A soft\u00adware zero\u200dwidth mark.", ["software", "zerowidth"]),
        # A script other than Latin needs no locale.
        ("Список ключей и отчёт об ошибках.", ["ключ", "КЛЮЧИ", "ошибка", "отчет", "оши\u0301бка"]),
        ("Ο κωδικός είναι μυστικός.", ["ΚΩΔΙΚΟΣ", "κωδικοί"]),
        ("يمكنك تغيير الإعدادات.", ["إعدادات", "الاعدادات"]),
        ("أرسل رسالة: مِفْتَاح تحمـــيل ٤٥٦٧", ["ارسل", "رساله", "والمفتاح", "تحميل", "4567"]),
        ("این کلید است.", ["كليد"]),
        ("שנה את הסיסמה. שָׁלוֹם", ["סיסמה", "שלום", "והסיסמה"]),
        ("கோப்புகள்", ["கோப்பு"]),
        ("Chaque nœud. Zmień hasło. Din nøgle. Đăng nhập.", ["noeud", "haslo", "nogle", "dang"]),
    ],
    "de": [
        ("Die Datenbanksicherung läuft.", ["Sicherung", "Datenbank", "wie läuft die Sicherung"]),
        ("Ändern Sie Ihr Benutzerpasswort.", ["Passwort", "Passwörter", "ÄNDERN"]),
        ("Die Größe der Schlüssel.", ["Groesse", "GRÖSSE", "Schluessel", "Schlüsseln"]),
        ("Die Bücher liegen bereit.", ["Buch"]),
        ("Das Ende der Verbindung kostet 1.500 Euro.", ["Verbindungsende", "1500"]),
    ],
    "es": [("Las configuraciones guardadas.", ["configuración", "guardar"]), ("Una aplicación.", ["aplicacion"])],
    "fr": [("L'utilisateur a créé des journaux.", ["utilisateurs", "créer", "journal", "cree"])],
    "it": [("Le impostazioni salvate.", ["impostazione", "salvare"])],
    "pt-BR": [("Os arquivos enviados.", ["arquivo", "enviar"])],
    "nl": [("De gebruikersinstellingen en bestanden.", ["instellingen", "bestand"])],
    "sv": [("Alla användarna har nycklarna.", ["användare", "nycklar"])],
    "da": [("Alle brugerne har nøglerne.", ["bruger", "noegle"])],
    "nb": [("Alle filene.", ["filer"])],
    "fi": [("Tiedostossa on virhe.", ["tiedosto"])],
    "hu": [("A fájlokban van.", ["fájl"])],
    "ro": [("Toate documentele.", ["document"])],
    "tr": [("Yeni kullanıcılar. IŞIK ve İzinler.", ["kullanıcı", "KULLANICI", "ışık", "isik", "izin"])],
}
TRANSLATED = {
    "retry.md": "# Retry\n\nA webhook is sent again. Set `maxRetries`.\n",
    "sign.md": "# Sign\n\nEach webhook has a signature.\n",
    "quota.md": "# Quota\n\nTen of any webhook a second.\n",
    "de/retry.md": "# Wiederholen\n\nEin Webhook wird erneut gesendet. Setzen Sie `maxRetries`.\n",
    "de/sign.md": "# Signieren\n\nJeder Webhook wird mit einer Signatur gesendet.\n",
    "de/quota-faq.md": "# Running\n\nUntranslated: running signatures run again.\n",
    "quota-faq.md": "# Running\n\nUntranslated: running signatures run again.\n",
    "de/imprint.md": "# Impressum\n\nKein Webhook.\n",
    "ja/retry.md": "# 再試行\n\nWebhook は再送されます。`maxRetries` を設定します。\n",
    "ja/sign.md": "# 署名\n\nWebhook には署名があります。\n",
}


@pytest.mark.parametrize("locale", PAGES)
def test_a_word_is_found_however_it_is_written(tmp_path, locale):
    files = {f"p{number}.md": f"# Zz\n\n{text}\n" for number, (text, _) in enumerate(PAGES[locale])}
    site = client_of(tmp_path, files | {"frontdesk.toml": f'[i18n]\ndefault_locale = "{locale}"\n'})

    expected = {query: [f"/p{number}"] for number, (_, queries) in enumerate(PAGES[locale]) for query in queries}
    assert {query: routes(site, query)[:1] for query in expected} == expected
    corrected = [query for query in expected if "Searched for" in json.dumps(site.call("search_docs", query=query))]
    assert set(corrected) <= {"Verbindungsende"}  # It is searched as its two parts.


def test_a_real_word_is_not_taken_for_a_misspelling(tmp_path):
    site = client_of(tmp_path, {"a.md": "# Values\n\nA string, a planet and printing, for each environment.\n"})

    assert [routes(site, word) for word in ("staging", "plan", "pricing")] == [[], [], []]
    assert "Searched for" not in json.dumps(site.call("search_docs", query="staging environment"))
    assert routes(site, "strnig") == ["/a"]


@pytest.fixture(scope="module")
def translated(tmp_path_factory):
    return client_of(tmp_path_factory.mktemp("translated"), TRANSLATED)


@pytest.mark.parametrize(
    ("query", "narrowing", "expected"),
    [
        ("webhook", {}, {"/retry", "/sign", "/quota", "/de/imprint"}),
        ("webhok", {}, {"/retry", "/sign", "/quota", "/de/imprint"}),
        ("maxRetries", {}, {"/retry"}),
        ("Webhook senden gesendete", {}, {"/de/retry", "/de/sign", "/quota", "/de/imprint"}),
        ("webhook の署名", {}, {"/ja/retry", "/ja/sign", "/quota", "/de/imprint"}),
        ("Signaturen", {}, {"/de/sign", "/de/quota-faq"}),
        ("untranslated running", {}, {"/quota-faq"}),
        ("Impresum", {}, {"/de/imprint"}),
        ("webhook", {"prefix": "/ja"}, {"/ja/retry", "/ja/sign"}),
        ("webhooks", {"locale": "de"}, {"/de/retry", "/de/sign", "/de/quota", "/de/imprint"}),
    ],
)
def test_a_page_appears_once_in_the_language_of_the_query(translated, query, narrowing, expected):
    assert set(routes(translated, query, **narrowing)) == expected


def test_a_keyword_outweighs_a_title_that_has_the_other_word(tmp_path):
    files = {
        "queries.md": "# Queries\n\nFilter rows with a `WHERE` clause. A subquery can be named, and a list tested.\n",
        "contracts.md": "# Contract clauses\n\nEach clause is numbered.\n",
    }
    assert routes(client_of(tmp_path, files), "WHERE clause") == ["/queries", "/contracts"]
