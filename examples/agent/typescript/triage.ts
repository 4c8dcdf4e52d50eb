// Opens a ticket from a customer's message. Node 22.18 and later run this file as it is.
import OpenAI from "openai";

const openai = new OpenAI();

interface Ticket {
  order: number;
  urgent: boolean;
}

export async function triage(message: string): Promise<Ticket> {
  const schema = { type: "object", properties: { order: { type: "integer" } }, required: ["order"], additionalProperties: false };
  const stream = openai.chat.completions.stream({
    model: "smollm2-360m",
    temperature: 0,
    stream_options: { include_usage: true },
    response_format: { type: "json_schema", json_schema: { name: "ticket", schema } },
    messages: [
      { role: "system", content: "Give the order number in the message." },
      { role: "user", content: message },
    ],
  });
  const { order } = JSON.parse((await stream.finalContent()) ?? "{}") as Pick<Ticket, "order">;
  return { order, urgent: /\b(today|twice)\b/i.test(message) };
}
