import { randomUUID } from 'node:crypto';
import type * as vscode from 'vscode';
import type { Engine } from '../../engine/host/engine';
import type { PendingComment } from '../../engine/overview/page-data';
import { subjectOf } from '../../engine/overview/review';
import {
  afterRename,
  type CommentLocation,
  withContext,
} from '../../engine/resources/comments/location';
import { Refusal } from '../../engine/system/errors';
import { Signal } from '../../engine/system/signal';

const KEY = 'vis.review';

/** A pending comment, and the record that it is for. */
export interface DraftComment extends PendingComment {
  readonly root: string;
  readonly env: string;
}

/** The review under way. It lasts through a reload. */
export class Drafts {
  readonly changes = new Signal();

  constructor(private readonly state: vscode.Memento) {}

  /** Those of the folder's current environment. The others wait until theirs is current again. */
  of({ root, environment }: Engine): DraftComment[] {
    return this.all.filter((draft) => draft.root === root && draft.env === environment.name);
  }

  async add({ root, environment }: Engine, text: string, given: CommentLocation): Promise<void> {
    const place = withContext(environment, given);
    const subject = subjectOf(environment, { place });
    const seen = subject && environment.version(subject);
    const draft = {
      id: randomUUID(),
      root,
      env: environment.name,
      text: nonBlank(text),
      place,
      seen,
    };
    await this.save([...this.all, draft]);
  }

  async reword(id: string, text: string): Promise<void> {
    await this.save(
      this.all.map((each) => (each.id === id ? { ...each, text: nonBlank(text) } : each)),
    );
  }

  followRename({ root }: Engine, from: string, to: string): Promise<void> {
    return this.save(
      this.all.map((each) => {
        const { file } = each.place;
        if (each.root !== root || !file) return each;
        return { ...each, place: { ...each.place, file: afterRename(file, from, to) } };
      }),
    );
  }

  remove(ids: readonly string[]): Promise<void> {
    return this.save(this.all.filter(({ id }) => !ids.includes(id)));
  }

  private get all(): readonly DraftComment[] {
    return this.state.get<DraftComment[]>(KEY, []);
  }

  private async save(drafts: readonly DraftComment[]): Promise<void> {
    await this.state.update(KEY, drafts);
    this.changes.emit();
  }
}

function nonBlank(text: string): string {
  if (text.trim() === '') throw new Refusal('A comment cannot be blank.');
  return text;
}
