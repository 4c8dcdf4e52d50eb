import { GoogleGenAI } from "@google/genai";

const client = new GoogleGenAI({});
const model = "gemini-2.5-flash";
const ask = async (contents) => (await client.models.generateContent({ model, contents })).text;

export async function answer(text) {
  let stream = "";
  for await (const chunk of await client.models.generateContentStream({ model, contents: text })) stream += chunk.text ?? "";
  const parallel = await Promise.all(["one", "two", "one"].map(ask));

  const chat = client.chats.create({ model, config: { tools: [{ functionDeclarations: [{ name: "weather" }] }] } });
  for (let message = "Weather?", cities = []; ; ) {
    const reply = await chat.sendMessage({ message });
    if (!reply.functionCalls?.length) return { stream, parallel, cities, final: reply.text };
    cities.push(...reply.functionCalls.map((call) => call.args.city));
    message = reply.functionCalls.map(({ id, name }) => ({ functionResponse: { id, name, response: { output: "sunny" } } }));
  }
}
