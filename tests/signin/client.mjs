// The official TypeScript client, given only a URL. It prints the consent page's address, and reads from standard input
// where the browser was sent. It then calls a tool, loses its access token, and calls the tool again.
import dns from "node:dns";
import { createInterface } from "node:readline";

// ministack's names end in .localhost, which glibc does not know.
const { lookup } = dns;
dns.lookup = (host, ...rest) => lookup(host.endsWith(".localhost") ? "127.0.0.1" : host, ...rest);

const [packageName, url, call] = process.argv.slice(1);
const modules = packageName === "sdk" ? ["sdk/client/index.js", "sdk/client/streamableHttp.js"] : ["client"];
const loaded = await Promise.all(modules.map((name) => import(`@modelcontextprotocol/${name}`)));
const { Client, StreamableHTTPClientTransport } = Object.assign({}, ...loaded);

const saved = { refreshTokens: new Set() };
const redirectUrl = "http://127.0.0.1:9/callback";
const authProvider = {
  redirectUrl,
  clientMetadata: { client_name: "TypeScript", redirect_uris: [redirectUrl] },
  clientInformation: () => saved.client,
  saveClientInformation: (client) => (saved.client = client),
  codeVerifier: () => saved.verifier,
  saveCodeVerifier: (verifier) => (saved.verifier = verifier),
  discoveryState: () => saved.discovery,
  saveDiscoveryState: (discovery) => (saved.discovery = discovery),
  tokens: () => saved.tokens,
  saveTokens(tokens) {
    saved.tokens = tokens;
    saved.refreshTokens.add(tokens.refresh_token);
  },
  redirectToAuthorization: (address) => console.log(address.href),
};
const newTransport = () => new StreamableHTTPClientTransport(new URL(url), { authProvider });
const newClient = () => new Client({ name: "check", version: "1" });

const refused = newTransport();
await newClient()
  .connect(refused)
  .catch((error) => {
    if (!saved.verifier) throw error;
  });
const { value: line } = await createInterface(process.stdin)[Symbol.asyncIterator]().next();
const answer = new URL(line).searchParams;
await refused.finishAuth(packageName === "sdk" ? answer.get("code") : answer);

const client = newClient();
await client.connect(newTransport());
const results = [await client.callTool(JSON.parse(call))];
saved.tokens = { ...saved.tokens, access_token: "fd_expired" };
results.push(await client.callTool(JSON.parse(call)));
console.log(JSON.stringify({ results, refreshTokens: saved.refreshTokens.size }));
await client.close();
