import * as vscode from 'vscode';
import { type Engine, Refusal } from '../../engine';
import { resourceAt } from '../files';
import type { Folders, ResourceTarget } from '../folders';
import { pickResource, pickTodos, pickType } from './pick';
import { type MultiSelection, selectionOf } from './selection';

/** What a command is given: by a tree or a page, by an editor's menu, or by the palette. */
export type CommandArgument =
  | (Partial<ResourceTarget> & { readonly type?: string; readonly seen?: string })
  | vscode.Uri
  | undefined;

/** The resource that a command was invoked on, or else the one that the user picks. */
export async function resourceOf(
  folders: Folders,
  given: CommandArgument,
  title: string,
): Promise<{ engine: Engine; ref: string } | undefined> {
  await folders.ready;
  if (given instanceof vscode.Uri) {
    const engine = folders.holding(given);
    const resource = engine && resourceAt(engine, given);
    if (resource) return { engine, ref: resource.ref };
  } else if (given?.root && given.ref) {
    return { engine: folders.at(given.root), ref: given.ref };
  }
  const engine = await folders.pick();
  const resource = engine && (await pickResource(engine, title));
  return resource && { engine, ref: resource.ref };
}

/** The same for a type. */
export async function typeOf(
  folders: Folders,
  given: CommandArgument,
  title: string,
): Promise<{ engine: Engine; type: string } | undefined> {
  const named = given instanceof vscode.Uri ? undefined : given;
  const engine = named?.root ? folders.at(named.root) : await folders.pick();
  const type = engine && (named?.type ?? (await pickType(engine, title)));
  return engine && type ? { engine, type } : undefined;
}

/** The to-dos that a command was invoked on, or else those that the user picks. */
export async function todosGiven(
  folders: Folders,
  given: MultiSelection,
  selected: readonly MultiSelection[] | undefined,
  title: string,
): Promise<{ engine: Engine; refs: string[] } | undefined> {
  const named = selectionOf(given, selected);
  const engine = named ? folders.at(named.root) : await folders.pick();
  if (!engine) return undefined;
  const refs =
    named?.refs.filter((ref) => ref.startsWith('todo/')) ?? (await pickTodos(engine, title));
  if (named && refs?.length === 0) throw new Refusal(`"${title}" is only for to-dos.`);
  return refs?.length ? { engine, refs } : undefined;
}
