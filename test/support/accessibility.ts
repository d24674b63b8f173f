import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import type { Frame } from 'playwright-core';

const axe = readFileSync(createRequire(__filename).resolve('axe-core/axe.min.js'), 'utf8');

/** What axe finds seriously wrong in a webview. */
export async function barriersIn(frame: Frame) {
  if (await frame.evaluate('!window.axe')) await frame.evaluate(`${axe}; 0`);
  const found: { id: string; impact: string; nodes: { html: string }[] }[] = await frame.evaluate(
    `axe.run({ resultTypes: ['violations'] }).then(({ violations }) => violations)`,
  );
  const serious = found.filter(({ impact }) => impact === 'serious' || impact === 'critical');
  return serious.map(({ id, nodes }) => `${id}: ${nodes[0].html}`);
}
