import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import type { Frame } from 'playwright-core';

const axe = readFileSync(createRequire(__filename).resolve('axe-core/axe.min.js'), 'utf8');

/** What axe finds seriously wrong in a webview. */
export async function barriersIn(frame: Frame) {
  const found: { id: string; impact: string; nodes: { html: string }[] }[] = await frame.evaluate(
    `${axe}; axe.run().then(({ violations }) => violations)`,
  );
  const serious = found.filter(({ impact }) => impact === 'serious' || impact === 'critical');
  return serious.map(({ id, nodes }) => `${id}: ${nodes[0].html}`);
}
