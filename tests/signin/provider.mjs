// A real OpenID Connect provider, with its development login pages. The login name is the person's e-mail address.
const [port, redirectUri] = process.argv.slice(1);
const { default: Provider } = await import("oidc-provider");

const provider = new Provider(`http://127.0.0.1:${port}`, {
  clients: [{ client_id: "frontdesk", client_secret: "a secret+with/signs", redirect_uris: [redirectUri] }],
  claims: { email: ["email", "email_verified"], profile: ["groups"] },
  findAccount: (context, login) => ({
    accountId: login,
    claims: () => ({ sub: login, email: login, email_verified: !login.startsWith("unverified"), groups: ["staff"] }),
  }),
});
provider.listen(port, "127.0.0.1");
