// @ts-check
// Drives `plugins serve` with the official TypeScript SDK, and prints what it saw.
// Usage: node serve_client.cjs v1|legacy|modern BINARY [URL]. Without a URL it starts the server itself.
const [flavour, binary, url] = process.argv.slice(2);

/** @returns {{client: any, transport: any}} */
function build() {
  const info = { name: "typescript", version: "1" };
  const capabilities = { elicitation: { form: {} } };
  const v1 = flavour === "v1";
  const { Client } = require(v1 ? "@modelcontextprotocol/sdk/client/index.js" : "@modelcontextprotocol/client");
  const { StdioClientTransport } = require(v1 ? "@modelcontextprotocol/sdk/client/stdio.js" : "@modelcontextprotocol/client/stdio");
  const { StreamableHTTPClientTransport } = require(v1 ? "@modelcontextprotocol/sdk/client/streamableHttp.js" : "@modelcontextprotocol/client");
  const mode = flavour === "modern" ? { pin: "2026-07-28" } : "legacy";
  const headers = { Authorization: `Bearer ${process.env.PLUGINS_TOKEN}` };
  return {
    client: new Client(info, v1 ? { capabilities } : { capabilities, versionNegotiation: { mode } }),
    transport: url
      ? new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } })
      : new StdioClientTransport({ command: binary, args: ["serve"], env: process.env }),
  };
}

/** @returns {Promise<void>} */
async function main() {
  const { client, transport } = build();
  const seen = { questions: 0, progress: 0 };
  const elicit = flavour === "v1" ? require("@modelcontextprotocol/sdk/types.js").ElicitRequestSchema : "elicitation/create";
  client.setRequestHandler(elicit, async () => {
    seen.questions++;
    return { action: "accept", content: {} };
  });
  await client.connect(transport);
  /** @type {(name: string, args: object) => Promise<any>} */
  const use = (name, args) => {
    const params = { name, arguments: args };
    const options = { onprogress: () => seen.progress++ };
    return flavour === "v1" ? client.callTool(params, undefined, options) : client.callTool(params, options);
  };
  const { tools } = await client.listTools();
  const route = (await use("route", { request: "get the sum of two numbers" })).structuredContent;
  const link = route.chain[0];
  const sum = await use("call", { name: link.name, arguments: { a: 2, b: 40 }, route: route.id });
  const image = await use("call", { name: "everything.get-tiny-image" });
  const weather = await use("call_read", { name: "everything.get-structured-content", arguments: { location: "Chicago" } });
  await use("call", { name: "everything.trigger-long-running-operation", arguments: { duration: 0.3, steps: 3 } });
  const bad = await use("call", { name: link.name, arguments: { a: "two" } });
  await client.close();
  console.log(JSON.stringify({
    tools: tools.length,
    link: link.name,
    required: link.input_schema.required,
    sum: sum.content[0].text,
    image: image.content.find((/** @type {{type: string}} */ block) => block.type === "image").mimeType,
    temperature: typeof weather.structuredContent.temperature,
    bad: bad.structuredContent.error.code,
    questions: seen.questions,
    progressed: seen.progress > 0,
  }));
}

main();
