import type * as vscode from 'vscode';
import { contextOf } from '../../engine/resources/comments/anchor';

/** As `3` or `3-5`, from 1. A selection that ends at the start of a line does not include it. */
export function linesOf({ start, end }: vscode.Range): string {
  const last = end.character === 0 && end.line > start.line ? end.line : end.line + 1;
  return last === start.line + 1 ? `${last}` : `${start.line + 1}-${last}`;
}

export function wholeLines(document: vscode.TextDocument, range: vscode.Range): vscode.Range {
  return document.lineAt(range.start).range.union(document.lineAt(range.end).range);
}

/** A range's text, and what stands around it, by which a comment finds it again. */
export function quoteOf(
  document: vscode.TextDocument,
  range: vscode.Range,
): { quote: string; context: string } {
  const span = { start: document.offsetAt(range.start), end: document.offsetAt(range.end) };
  return { quote: document.getText(range), context: contextOf(document.getText(), span) };
}
