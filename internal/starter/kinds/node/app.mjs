/**
 * Stands in for your app: it names the team that should answer a message.
 * @param {string} message
 * @returns {string}
 */
export function answer(message) {
  if (/refund|invoice/.test(message)) return "billing";
  if (/crash|error/.test(message)) return "technical";
  return "other";
}
