import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as vscode from 'vscode';

/** Where the editor keeps its own ripgrep, which has moved from version to version. */
export function ripgrepFolder(): string | undefined {
  const folders = ['ripgrep/bin', `ripgrep-universal/bin/${process.platform}-${process.arch}`];
  return ['node_modules', 'node_modules.asar.unpacked']
    .flatMap((modules) => folders.map((each) => join(vscode.env.appRoot, modules, '@vscode', each)))
    .find(existsSync);
}
