/** Anything shorter is a placeholder, such as `ollama`, and would blot out ordinary words. */
const MIN_KEY_CHARS = 8;
/** The longer placeholders that the guides of local servers suggest. */
const PLACEHOLDER = /^(lm-?studio|not-needed|placeholder|sk-no-key-required)$/i;

/** Remembers every key that this process has held, to keep them out of text. */
export class Redactor {
  private readonly keys = new Set<string>();

  learn(key: string | undefined): void {
    const bare = key?.trim().replace(/^(Bearer|Basic) /i, '') ?? '';
    if (bare.length >= MIN_KEY_CHARS && !PLACEHOLDER.test(bare)) this.keys.add(bare);
  }

  readonly redact = (text: string): string =>
    [...this.keys]
      .sort((a, b) => b.length - a.length)
      .reduce((clean, key) => clean.replaceAll(key, '[redacted]'), text);
}
