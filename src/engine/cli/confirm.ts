import { createInterface } from 'node:readline/promises';
import type { Invocation } from './invocation';

export function canConfirm({ json }: Pick<Invocation, 'json'>): boolean {
  return process.stdin.isTTY && process.stdout.isTTY && !json;
}

export async function confirm(question: string): Promise<boolean> {
  return /^y(es)?$/i.test((await readLine(`${question} [y/N] `)).trim());
}

/** Ctrl+C and Ctrl+D close the prompt, which counts as an empty line. */
export function readLine(text: string): Promise<string> {
  const prompt = createInterface({ input: process.stdin, output: process.stdout });
  return new Promise<string>((resolve) => {
    const giveUp = (): void => resolve('');
    prompt.once('close', giveUp);
    prompt.question(text).then(resolve, giveUp);
  }).finally(() => prompt.close());
}
