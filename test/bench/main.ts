// Runs every benchmark, or those named on the command line, and prints one markdown table.
import { readdirSync } from 'node:fs';
import { cpus } from 'node:os';
import type { Row } from './measure';

async function main() {
  const all = readdirSync(__dirname).flatMap((file) => /^(.+)\.bench\.ts$/.exec(file)?.[1] ?? []);
  const names = process.argv.length > 2 ? process.argv.slice(2) : all;
  console.log(
    `Node ${process.version}, ${process.platform}, ${cpus().length} x ${cpus()[0].model}\n`,
  );
  console.log('| Benchmark | What | Measured | Goal |\n| --- | --- | --- | --- |');
  for (const name of names) {
    const rows: Row[] = await (await import(`./${name}.bench.ts`)).run();
    for (const { what, measured, goal } of rows) {
      const verdict = goal ? `${goal.text}: ${goal.met ? 'met' : '**missed**'}` : '';
      console.log(`| ${name} | ${what} | ${measured} | ${verdict} |`);
    }
  }
}

void main();
