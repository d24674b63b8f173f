import { sha256 } from '../../../system/hash';

/** A shorter key is a placeholder such as `ollama`, and redacting it would hide ordinary words. */
const MIN_KEY_CHARS = 8;
/** The longer placeholders that the guides of local servers suggest. */
const PLACEHOLDER = /^(lm-?studio|not-needed|placeholder|sk-no-key-required)$/i;

/** What `seal` leaves in a key's place. */
export const SEAL = /\[redacted:[0-9a-f]{8}\]/g;

/** Remembers every key that this process has held, to keep them out of text. */
export class Redactor {
  private readonly keys = new Set<string>();

  learn(key: string | undefined): void {
    const bare = key?.trim().replace(/^(Bearer|Basic) /i, '') ?? '';
    if (bare.length >= MIN_KEY_CHARS && !PLACEHOLDER.test(bare)) this.keys.add(bare);
  }

  readonly redact = (text: string): string => this.replace(text, () => '[redacted]');

  seal(text: string): string {
    return this.replace(text, sealOf);
  }

  unseal(text: string): string {
    return text.replace(SEAL, (seal) => [...this.keys].find((key) => sealOf(key) === seal) ?? seal);
  }

  private replace(text: string, placeholder: (key: string) => string): string {
    return [...this.keys]
      .sort((a, b) => b.length - a.length)
      .reduce((clean, key) => clean.replaceAll(key, placeholder), text);
  }
}

function sealOf(key: string): string {
  return `[redacted:${sha256(key).slice(0, 8)}]`;
}
