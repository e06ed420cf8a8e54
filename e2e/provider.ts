// A real OpenID provider on loopback. Its accounts are test identities, which anyone may pick without a password.

import { generateKeyPairSync, randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import Provider from "oidc-provider";

export interface SignInProvider {
  issuer: string;
  clientId: string;
  clientSecret: string;
  close(): void;
}

export const email = (id: string): string => `${id}@example.test`;

export async function startProvider(workbench: string, ids: string[]): Promise<SignInProvider> {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  // By another name, so that a browser takes it for another site, as it would a real provider.
  const issuer = `http://localhost:${(server.address() as AddressInfo).port}`;
  const [clientId, clientSecret] = ["kriterion", randomUUID()];
  const provider = new Provider(issuer, {
    clients: [{ client_id: clientId, client_secret: clientSecret, redirect_uris: [`${workbench}/signed-in`] }],
    claims: { openid: ["sub"], email: ["email", "email_verified"] },
    findAccount: (_, id) => ({ accountId: id, claims: () => ({ sub: id, email: email(id), email_verified: true }) }),
    jwks: { keys: [generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" })] },
    cookies: { keys: [randomUUID()] },
    pkce: { required: () => true },
    ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
    // The library's own pages load a font from another site.
    features: { devInteractions: { enabled: false }, rpInitiatedLogout: { enabled: false } },
    renderError: (context, out) => void (context.body = out),
  });

  async function chooseIdentity(request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (request.method !== "POST") {
      const buttons = ids.map((id) => `<button name="id" value="${id}">${email(id)}</button>`).join(" ");
      response.setHeader("content-type", "text/html");
      return void response.end(`<link rel="icon" href="data:,"><h1>Test identities</h1><form method="post">${buttons}</form>`);
    }
    const accountId = new URLSearchParams(await text(request)).get("id") ?? "";
    const grant = new provider.Grant({ accountId, clientId });
    grant.addOIDCScope("openid email");
    await provider.interactionFinished(request, response, { login: { accountId }, consent: { grantId: await grant.save() } });
  }

  const answer = provider.callback();
  server.on("request", (request, response) => (request.url?.startsWith("/interaction/") ? chooseIdentity : answer)(request, response));
  return { issuer, clientId, clientSecret, close: () => server.close().closeAllConnections() };
}
