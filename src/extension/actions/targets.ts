import * as vscode from 'vscode';
import type { Engine } from '../../engine/host/engine';
import { Refusal } from '../../engine/system/errors';
import { resourceAt } from '../files';
import type { Folders } from '../folders';
import type { Host } from '../host';
import { outlineAt } from '../outline/document';
import { pickResource, pickTodos, pickType } from './pick';
import { selectionOf } from './selection';

/** What a tree, a page or a link gives to a command. The user is asked for what it leaves out. */
export interface Target {
  readonly root?: string;
  readonly ref?: string;
  readonly type?: string;
  /** The version of the resource that a page showed. */
  readonly seen?: string;
  /** A page's whole selection. A tree gives that as the command's second argument. */
  readonly refs?: readonly string[];
  /** The page that it comes from, for Undo. */
  readonly view?: string;
  /** An approval is followed by a run, and so wakes no agent. */
  readonly toRun?: boolean;
  readonly env?: string;
  readonly run?: string | null;
  /** Which of a job's attempts. */
  readonly attempt?: number;
  /** Narrows a diff to the files that a warning is about. */
  readonly paths?: readonly string[];
  /** Narrows a diff to what has changed since the user sent it back. */
  readonly since?: boolean;
}

/** An editor's menu gives the address of its document, and the palette gives nothing. */
export type CommandArgument = Target | vscode.Uri | undefined;

export async function targetOf(folders: Folders, given: CommandArgument): Promise<Target> {
  await folders.ready;
  if (!(given instanceof vscode.Uri)) return given ?? {};
  const outline = outlineAt(folders, given);
  const engine = outline?.engine ?? folders.containing(given);
  const resource = outline?.plan ?? (engine && resourceAt(engine, given));
  return resource ? { root: engine?.root, ref: resource.ref } : {};
}

/** Registers a command that acts on the only folder, or on the one that the user picks. */
export function onFolder(host: Host, name: string, act: (engine: Engine) => unknown): void {
  host.command(name, async () => {
    const engine = await host.folders.pick();
    if (engine) await act(engine);
  });
}

/** Registers a command that acts on the resource that it is given, or else on one that the user picks. */
export function onResource(
  host: Host,
  name: string,
  title: string,
  act: (engine: Engine, ref: string, target: Target) => unknown,
  types?: readonly string[],
): void {
  host.command(name, async (given: CommandArgument) => {
    const target = await targetOf(host.folders, given);
    const chosen = await resourceOf(host.folders, target, title, types);
    if (chosen) await act(chosen.engine, chosen.ref, target);
  });
}

/** The same for a command about a to-do's work, which is mostly done by then. */
export function onTodo(
  host: Host,
  name: string,
  title: string,
  act: (engine: Engine, ref: string, target: Target) => unknown,
): void {
  onResource(host, name, title, act, ['todo']);
}

export async function resourceOf(
  folders: Folders,
  { root, ref }: Target,
  title: string,
  types?: readonly string[],
): Promise<{ engine: Engine; ref: string } | undefined> {
  if (root && ref) return { engine: folders.at(root), ref };
  const engine = await folders.pick();
  const resource = engine && (await pickResource(engine, title, types));
  return resource && { engine, ref: resource.ref };
}

/** The same for a type. */
export function onType(
  host: Host,
  name: string,
  title: string,
  act: (engine: Engine, type: string) => unknown,
): void {
  host.command(name, async (given?: Target) => {
    const engine = await host.folders.pick(given?.root);
    const type = engine && (given?.type ?? (await pickType(engine, title)));
    if (engine && type) await act(engine, type);
  });
}

/** The same for any number of to-dos. */
export function onTodos(
  host: Host,
  name: string,
  title: string,
  act: (engine: Engine, refs: string[], view?: string) => unknown,
): void {
  host.command(name, async (given?: Target, selected?: Target[]) => {
    const named = selectionOf(given, selected);
    const engine = await host.folders.pick(named?.root);
    if (!engine) return;
    const refs =
      named?.refs.filter((ref) => ref.startsWith('todo/')) ?? (await pickTodos(engine, title));
    if (named && refs?.length === 0) throw new Refusal(`"${title}" is only for to-dos.`);
    if (refs?.length) await act(engine, refs, given?.view);
  });
}
