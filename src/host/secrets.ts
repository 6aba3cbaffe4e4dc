/** Shorter values, such as the "ollama" that local servers take for a key, are ordinary words in any output. */
const MIN_SECRET_LENGTH = 12;

/** Returns a function that blanks the given secrets out of a text. */
export function redactor(secrets: (string | undefined)[]): (text: string) => string {
  const known = secrets.filter((secret): secret is string => (secret?.length ?? 0) >= MIN_SECRET_LENGTH);
  return (text) => known.reduce((rest, secret) => rest.replaceAll(secret, '[redacted]'), text);
}
