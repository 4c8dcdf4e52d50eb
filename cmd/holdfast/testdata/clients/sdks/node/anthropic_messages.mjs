import Anthropic from "@anthropic-ai/sdk";

const client = new Anthropic();
const settings = { model: "claude-haiku-4-5", max_tokens: 100 };
const tools = [{ name: "weather", input_schema: { type: "object" } }];
const opening = (content) => [{ role: "user", content }];
const ask = async (text) => (await client.messages.create({ ...settings, messages: opening(text) })).content[0].text;

export async function answer(text) {
  const stream = await client.messages.stream({ ...settings, messages: opening(text) }).finalText();
  const parallel = await Promise.all(["one", "two", "one"].map(ask));

  for (const messages = opening("Weather?"), cities = []; ; ) {
    const { content } = await client.messages.stream({ ...settings, messages, tools }).finalMessage();
    const calls = content.filter((block) => block.type === "tool_use");
    if (!calls.length) return { stream, parallel, cities, final: content[0].text };
    cities.push(...calls.map((call) => call.input.city));
    const results = calls.map((call) => ({ type: "tool_result", tool_use_id: call.id, content: "sunny" }));
    messages.push({ role: "assistant", content }, { role: "user", content: results });
  }
}
