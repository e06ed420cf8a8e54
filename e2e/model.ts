// A scripted OpenAI-compatible server on loopback. It fills in any reply schema, and always advises a pilot.

import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";

interface Schema {
  properties?: Record<string, Schema>;
  type?: string;
  items?: Schema;
  maxItems?: number;
  enum?: unknown[];
}

interface Call {
  messages: { content: string }[];
  response_format: { json_schema: { schema: Schema } };
}

export interface Model {
  url: string;
  /** Answers this many more calls, and holds back the rest until it is told again. */
  allow(calls: number): void;
  close(): void;
}

function fill(schema: Schema, name: string): unknown {
  if (schema.properties) {
    return Object.fromEntries(Object.entries(schema.properties).map(([key, field]) => [key, fill(field, key)]));
  }
  if (schema.type === "integer") return 0;
  if (schema.items) return schema.maxItems === 0 ? [] : [fill(schema.items, name)];
  if (schema.enum) return schema.enum.includes("PILOT") ? "PILOT" : schema.enum[0];
  return `This scripted sentence stands where a model would write its ${name.replaceAll("_", " ")}.`;
}

/** An audit's memo must state the result, so it repeats the head of the record that it was given. */
function answer(call: Call): unknown {
  const record = /<record>\nAdvice: (.*)(?:\n(The NPV.*))?/.exec(call.messages.at(-1)?.content ?? "");
  return record ? { narrative: record.slice(1).join(" ").trim() } : fill(call.response_format.json_schema.schema, "reply");
}

export async function startModel(): Promise<Model> {
  const waiting: (() => void)[] = [];
  let allowed = Infinity;
  const answerAllowed = (): void => {
    for (; allowed > 0 && waiting.length > 0; allowed--) waiting.shift()?.();
  };
  const server = createServer(async (request, response) => {
    if (request.method !== "POST") return void response.writeHead(404).end();
    const call = (await json(request)) as Call;
    const content = JSON.stringify(answer(call));
    const choices = [{ message: { role: "assistant", content }, finish_reason: "stop" }];
    waiting.push(() => response.end(JSON.stringify({ choices })));
    answerAllowed();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    allow(calls: number): void {
      allowed = calls;
      answerAllowed();
    },
    close(): void {
      server.close().closeAllConnections();
    },
  };
}
