import * as vscode from 'vscode';
import type { Engine } from '../../engine/host/engine';
import type { Summary } from '../../engine/record/resource';
import { contextOf } from '../../engine/resources/comments/anchor';
import type { CommentLocation } from '../../engine/resources/comments/location';
import { BadOutline } from '../../engine/workflow/outline/lines';
import { todoOnLine } from '../../engine/workflow/outline/of-plan';
import type { Folders } from '../folders';
import { wholeLines } from '../comments/quote';

export const OUTLINE = 'vis-outline';

interface Address {
  readonly root: string;
  readonly env: string;
  readonly ref: string;
}

export function outlineUri({ root, environment }: Engine, plan: Summary): vscode.Uri {
  const address: Address = { root, env: environment.name, ref: plan.ref };
  return vscode.Uri.from({
    scheme: OUTLINE,
    path: `/Outline of plan ${environment.handle(plan)}.md`,
    query: JSON.stringify(address),
  });
}

/** The plan whose outline a document is, while its folder is open and its environment current. */
export function outlineAt(
  folders: Folders,
  uri: vscode.Uri,
): { engine: Engine; plan: Summary } | undefined {
  // VS Code also asks about the folder that the document seems to lie in.
  if (uri.scheme !== OUTLINE || !uri.query || !uri.path.endsWith('.md')) return undefined;
  const { root, env, ref } = JSON.parse(uri.query) as Address;
  const engine = folders.all.find((each) => each.root === root && each.environment.name === env);
  const plan = engine?.environment.resolve(ref);
  return engine && plan && { engine, plan };
}

export function openOutlines(): vscode.TextDocument[] {
  return vscode.workspace.textDocuments.filter(({ uri }) => uri.scheme === OUTLINE);
}

/** A comment on a to-do's lines is on that to-do, and any other is on the plan. */
export function placeInOutline(
  engine: Engine,
  plan: Summary,
  document: vscode.TextDocument,
  range?: vscode.Range,
): CommentLocation {
  if (!range) return { parent: plan.ref };
  const text = document.getText();
  const lines = wholeLines(document, range);
  // Without its box and its marks, so that the comment still finds a line that is ticked.
  const quote =
    document.getText(range).trim() ||
    document
      .getText(lines)
      .replace(/^\s*- \[.\] | \{#[^{}]*\}$/g, '')
      .trim();
  const start = text.indexOf(quote, document.offsetAt(lines.start));
  const quoted = quote && { quote, context: contextOf(text, { start, end: start + quote.length }) };
  try {
    return {
      parent: (todoOnLine(engine.environment, plan, text, range.start.line + 1) ?? plan).ref,
      ...quoted,
    };
  } catch (error) {
    if (error instanceof BadOutline) return { parent: plan.ref, ...quoted };
    throw error;
  }
}
