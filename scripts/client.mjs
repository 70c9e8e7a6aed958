// The TypeScript half of clients.py: connect, list the tools, call one, and print what was seen.
const [packageName, endpoint] = process.argv.slice(1);
const { url, key, call } = JSON.parse(endpoint);
const modules = packageName === "sdk" ? ["sdk/client/index.js", "sdk/client/streamableHttp.js"] : ["client"];
const loaded = await Promise.all(modules.map((name) => import(`@modelcontextprotocol/${name}`)));
const { Client, StreamableHTTPClientTransport } = Object.assign({}, ...loaded);

const client = new Client({ name: "check", version: "1" }, { versionNegotiation: { mode: { pin: "2026-07-28" } } });
const headers = key ? { Authorization: `Bearer ${key}` } : {};
await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }));
const { tools } = await client.listTools();
console.log(JSON.stringify({ tools: tools.map((tool) => tool.name), result: await client.callTool(call) }));
await client.close();
