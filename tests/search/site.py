"""A small site with one trap for each thing that search claims to understand."""

FILLER = "Parcels wait on the shelf until a courier comes for them. " * 12 + "\n\n"

SITE = {
    "frontdesk.toml": '[content.types.rfc]\nfacets = ["status"]\n',
    "index.md": "# Acme\n\nAcme moves parcels. Start with [setting it up](guides/install.md).\n",
    "guides/install.md": "# Install\n\nPick a platform.\n\n## On Linux\n\nUnpack the **tarball** into `/opt`,"
    " as [the layout](../index.md) shows.\n\n## On Windows\n\nRun the wizard.\n",
    "guides/retries.md": "# Failed calls\n\nSet `maxRetries` to bound how often a call is repeated.\n",
    "guides/advice.md": "# Advice\n\nRetries are cheap. The max is yours to choose. A dry cellar helps you run.\n",
    "guides/flags.md": "# Flags\n\nPass `--dry-run` to change nothing.\n\n"
    "```python\nclient.close()\nverify_checksum(parcel)\n```\n",
    "guides/clients.md": "# Clients\n\nKeep each client close to its depot.\n",
    "guides/authentication.md": "# Authentication\n\nSign in with a token. Add a health check.\n",
    "guides/errors.md": "# Errors\n\n## Stalled\n\nThe queue is full.\n\n## Dropped\n\n"
    "You see `connection reset by peer` when a proxy gives up.\n",
    "guides/peers.md": "# Depots\n\nA peer may reset its clock. Each connection is logged by the depot.\n",
    "guides/long.md": f"# Long\n\n## Shelves\n\n{FILLER * 6}A narwhal guards the last shelf.\n\n{FILLER * 3}",
    "guides/cpp.md": "# Bindings for C++\n\nLink the library.\n",
    "guides/csharp.md": "# Bindings for C#\n\nLink the library.\n",
    "guides/syntax.md": "# Syntax\n\n## with\n\nOpens a scope.\n",
    "guides/billing.md": "---\ndescription: Understand your statement.\nsearch:\n  keywords: [invoice]\n---\n"
    "# Billing\n\nWe charge monthly.\n",
    "releases/new.md": "# Version 5.4.0\n\nFaster.\n",
    "releases/old.md": "# Version 4.5.0\n\nFaster.\n",
    "tracking.md": "# Parcel tracking\n\nSee where it is.\n",
    "stories.md": "# Stories\n\n## Tracking a parcel\n\nParcel tracking won us over. We track each parcel.\n",
    "cors.md": "# CORS in brief\n\nBrowsers guard origins.\n\n## CORS preflight\n\nCORS asks first. CORS waits.\n",
    "lifecycle.md": "# Life of a crate\n\n## Phases\n\n### Packing\n\nIt is *filled* with straw.\n\n---\n\n"
    "## Afterword\n\n## Index\n\nNone.\n",
    "go.md": "---\ndescription: The gopher's library.\n---\n# Gopher\n",
    "env/reference.md": f"# Reference\n\n{FILLER}## DEPOT_URL\n\nWhere to call.\n\n{FILLER}",
    "env/sample.md": "# Sample\n\nSet DEPOT_URL, then print DEPOT_URL.\n",
    "locks/message.md": f"# Messages\n\n{FILLER}It says `the vault is not open for you`.\n",
    "locks/vault.md": "# Open the vault\n\nA vault that is not open stays shut. Open it.\n",
    "locks/link.md": "# See also\n\n[The vault is not open for you](../index.md)\n",
    "fields.md": f"# Fields\n\nA valid, idle crate.\n\n{FILLER}Each has an id.\n\n"
    f"```js title=axolotl\n{FILLER}axolotl()\n```\n",
    "world/vi.md": f"# Giới thiệu\n\n{FILLER}Hãy cài đặt máy chủ.\n",
    "wrapped.md": f"# Wrapped\n\n{FILLER}Mind the step. Our guard is a tame\nocelot, as [staff][] know.\n\n"
    "[staff]: https://acme.example/staff\n",
    **{f"spec/{version}/hooks.md": "# Hooks\n\nAn ibex calls.\n" for version in ("v1.9", "v1.10", "v1.2")},
    "sizes.md": f"# Sizes\n\nThe top bunk is wide.\n\n{FILLER}Set top_bunk to one.\n\n{FILLER}Eine Straße.\n",
    "operators.md": "# Operators\n\n## `??`\n\nGives a default.\n",
    "reports.md": "# Reports\n\npython3 gives 10,000 PDFs in colour. Write `?.` to skip one.\n",
    "twins/x.md": "# Twin\n\nAn okapi.\n",
    "twins/y.md": "---\nsearch:\n  boost: 2\n---\n# Twin\n\nAn okapi.\n",
    "pair/x.md": "# Pair\n\nA tapir.\n",
    "pair/y.md": "# Pair\n\nA tapir.\n",
    "pair/index.md": "# Contents\n\nSee [this](y.md).\n",
    "world/zh.md": "# 概述\n\n"
    + "这一段只是铺垫。" * 40
    + "\n\n## 用法\n\n智能体能直接检索和阅读，猫也可以用Kafka。\n",
    "world/ja.md": "# はじめに\n\nサーバーを再起動してください。\n",
    "world/ko.md": "# 소개\n\n데이터베이스를 백업하세요.\n",
    "world/th.md": "# บทนำ\n\nคุณสามารถค้นหาเอกสารได้\n",
    "world/fr.md": "# Présentation\n\nLe café est déjà prêt.\n",
    "world/ru.md": "# Введение\n\nНастройка сервера.\n",
    "world/hi.md": "# परिचय\n\nयह किताब है।\n",
    "rfcs/schemas.md": "---\ntype: rfc\nstatus: in force\n---\n# Schemas\n\nEvery gecko has a schema.\n",
    "rfcs/naming.md": "---\ntype: rfc\nstatus: proposed\n---\n# Naming\n\nEvery gecko has a name.\n",
    "geckos.md": "# Geckos\n\nA gecko is a gecko.\n",
    "backstage.md": "---\nhidden: true\n---\n# Backstage\n\nA quokka lives here, by the [wombat](index.md).\n",
    "excluded.md": "---\nsearch:\n  exclude: true\n---\n# Excluded\n\nA pangolin lives here.\n",
    "crowd/big.md": "# Big\n\n" + "".join(f"## Lemur {n}\n\nA lemur, a lemur.\n\n" for n in range(200)),
    **{f"crowd/{n}.md": f"# Small\n\n{FILLER}## Last\n\n{FILLER}One lemur.\n" for n in range(25)},
}
