import { randomUUID } from 'node:crypto';
import type * as vscode from 'vscode';
import type { Engine } from '../../engine/engine';
import { Signal } from '../../engine/system/signal';

const KEY = 'vis.review';

/** What a comment is on: the fields of the resource that it becomes. */
export type Place = Readonly<Partial<Record<'file' | 'lines' | 'quote' | 'parent', string>>>;

/** A comment of a review that has not been submitted. No agent can see it yet. */
export interface Draft {
  readonly id: string;
  readonly root: string;
  readonly env: string;
  readonly text: string;
  readonly place: Place;
}

/** The review under way. It lasts through a reload. */
export class Drafts {
  readonly changes = new Signal();

  constructor(private readonly state: vscode.Memento) {}

  /** Those of the folder's current environment. The others wait until theirs is current again. */
  of({ root, environment }: Engine): Draft[] {
    return this.all.filter((draft) => draft.root === root && draft.env === environment.name);
  }

  add({ root, environment }: Engine, text: string, place: Place): Promise<void> {
    return this.save([...this.all, { id: randomUUID(), root, env: environment.name, text, place }]);
  }

  reword(id: string, text: string): Promise<void> {
    return this.save(this.all.map((draft) => (draft.id === id ? { ...draft, text } : draft)));
  }

  remove(ids: readonly string[]): Promise<void> {
    return this.save(this.all.filter(({ id }) => !ids.includes(id)));
  }

  private get all(): readonly Draft[] {
    return this.state.get<Draft[]>(KEY, []);
  }

  private async save(drafts: readonly Draft[]): Promise<void> {
    await this.state.update(KEY, drafts);
    this.changes.emit();
  }
}
