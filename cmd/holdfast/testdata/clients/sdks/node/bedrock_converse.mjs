import { BedrockRuntimeClient, ConverseCommand, ConverseStreamCommand } from "@aws-sdk/client-bedrock-runtime";

const client = new BedrockRuntimeClient();
const modelId = "us.anthropic.claude-haiku-4-5-20251001-v1:0";
const tools = [{ toolSpec: { name: "weather", inputSchema: { json: { type: "object" } } } }];
const opening = (text) => [{ role: "user", content: [{ text }] }];
const converse = async (request) => (await client.send(new ConverseCommand({ modelId, ...request }))).output.message;
const ask = async (text) => (await converse({ messages: opening(text) })).content[0].text;

export async function answer(text) {
  let stream = "";
  const reply = await client.send(new ConverseStreamCommand({ modelId, messages: opening(text) }));
  for await (const event of reply.stream) stream += event.contentBlockDelta?.delta.text ?? "";
  const parallel = await Promise.all(["one", "two", "one"].map(ask));

  for (const messages = opening("Weather?"), cities = []; ; ) {
    const message = await converse({ messages, toolConfig: { tools } });
    const calls = message.content.flatMap((block) => block.toolUse ?? []);
    if (!calls.length) return { stream, parallel, cities, final: message.content[0].text };
    cities.push(...calls.map((call) => call.input.city));
    messages.push(message, { role: "user", content: calls.map(({ toolUseId }) => ({ toolResult: { toolUseId, content: [{ text: "sunny" }] } })) });
  }
}
