// This is built as a bundle of its own, which is loaded when the first file is scanned.
import { extname } from 'node:path';
import { lintSource } from '@secretlint/core';
import { rules } from '@secretlint/secretlint-rule-preset-recommend';

export interface FoundSecret {
  readonly value: string;
  readonly line: number;
  /** The kind of secret, as `private key` or `github`. */
  readonly what: string;
}

const RULE_PREFIX = '@secretlint/secretlint-rule-';

/** With `filter-comments`, a comment that the agent writes could turn the scanner off. */
const LEFT_OUT = ['filter-comments', 'privatekey'].map((name) => RULE_PREFIX + name);

/** secretlint's own rule misses Ed25519 and elliptic-curve keys. A placeholder has no such body. */
const PRIVATE_KEY =
  /-----BEGIN [A-Z ]*PRIVATE KEY( BLOCK)?-----(?:(?!-----)[^]){0,300}?[A-Za-z\d+/]{32}(?:(?!-----)[^]){0,20000}/g;

const RULES = rules
  .filter(({ meta }) => !LEFT_OUT.includes(meta.id))
  .map((rule) => ({ id: rule.meta.id, rule, options: { enableIDScanRule: true } }));

/** A password for this machine, a container beside it or an example host opens nothing. */
const HARMLESS_URL =
  /:\/\/[^@\s]*@(127\.0\.0\.1|0\.0\.0\.0|[\w-]+|([\w-]+\.)*(example(\.\w+)?|test|invalid|localhost))(?![\w.-])/;

export async function scanForSecrets(path: string, content: string): Promise<FoundSecret[]> {
  // For a `.p12` file, one rule would read whatever is at that path on the disk.
  const ext = extname(path).replace('.p12', '');
  const { messages } = await lintSource({
    source: { filePath: path, content, ext, contentType: 'text' },
    options: { config: { rules: RULES }, noPhysicFilePath: true },
  });
  const keys = [...content.matchAll(PRIVATE_KEY)].map(({ 0: value, index }) => ({
    value,
    line: content.slice(0, index).split('\n').length,
    what: 'private key',
  }));
  const others = messages.flatMap(({ range, loc, ruleId, messageId }) => {
    const value = content.slice(...range);
    if (messageId === 'AWSAccountID' || HARMLESS_URL.test(value)) return [];
    return { value, line: loc.start.line, what: ruleId.replace(RULE_PREFIX, '') };
  });
  return [...keys, ...others];
}
