import * as vscode from 'vscode';
import type { Engine } from '../../engine/host/engine';
import { followRename } from '../../engine/overview/moved-comments';
import type { CommentLocation } from '../../engine/resources/comments/location';
import { Refusal } from '../../engine/system/errors';
import { pathOf, resourceAt } from '../files';
import type { Host } from '../host';
import { outlineAt, placeInOutline } from '../outline/document';
import { keepTextOnError } from '../unsent-text';
import { oncePerText } from './once';
import { commentOf, Threads, type ShownComment } from './threads';
import { linesOf, quoteOf, wholeLines } from './quote';

/** What the buttons of VS Code's comment widget do. */
export function registerComments(host: Host): void {
  const { folders, drafts } = host;
  const threads = new Threads(host);

  async function followRenames({ files }: vscode.FileRenameEvent): Promise<void> {
    for (const { oldUri, newUri } of files) {
      const engine = folders.containing(oldUri);
      if (!engine || engine !== folders.containing(newUri) || !vscode.workspace.isTrusted) continue;
      const [from, to] = [pathOf(engine, oldUri), pathOf(engine, newUri)];
      await drafts.followRename(engine, from, to);
      await followRename(engine.controller, from, to);
    }
  }
  host.own(vscode.workspace.onDidRenameFiles((event) => host.attempt(() => followRenames(event))));

  function submitsWith(
    command: string,
    keep: (engine: Engine, text: string, place: CommentLocation) => Promise<unknown>,
  ): void {
    host.command(
      command,
      oncePerText(async ({ thread, text }: vscode.CommentReply) => {
        const outline = outlineAt(folders, thread.uri);
        const engine = outline?.engine ?? folders.containing(thread.uri);
        if (!engine) throw new Refusal('That file lies outside the workspace.');
        const parent = threads.discussionIn(thread)?.ref;
        const place = async (): Promise<CommentLocation> =>
          outline
            ? placeInOutline(
                engine,
                outline.plan,
                await vscode.workspace.openTextDocument(thread.uri),
                thread.range,
              )
            : placeOf(engine, thread);
        await keepTextOnError(text, keep(engine, text, parent ? { parent } : await place()));
        // The record's own thread takes the place of the one that VS Code began.
        if (!parent) thread.dispose();
      }),
    );
  }
  for (const command of ['vis.comments.add', 'vis.comments.reply']) {
    submitsWith(command, ({ controller }, text, set) =>
      controller.run({ type: 'comment', action: 'create', text, set }),
    );
  }
  for (const command of ['vis.comments.startReview', 'vis.comments.addToReview']) {
    submitsWith(command, (engine, text, place) => drafts.add(engine, text, place));
  }

  for (const [name, action] of Object.entries({ resolve: 'complete', reopen: 'reopen' })) {
    host.command(`vis.comments.${name}`, async (thread: vscode.CommentThread) => {
      const { root, ref } = threads.discussionIn(thread) ?? {};
      if (root && ref) await folders.at(root).controller.run({ type: 'comment', action, n: ref });
    });
  }

  host.command('vis.comments.edit', (shown: ShownComment) =>
    threads.replace({ ...shown, body: shown.remark.text, mode: vscode.CommentMode.Editing }),
  );
  host.command('vis.comments.cancelEdit', (shown: ShownComment) =>
    threads.replace(commentOf(shown.remark)),
  );
  host.command('vis.comments.save', async (shown: ShownComment) => {
    const { root, ref, draft } = shown.remark;
    const text = typeof shown.body === 'string' ? shown.body : shown.body.value;
    if (draft) await drafts.reword(draft, text);
    else await folders.at(root).controller.run({ type: 'comment', action: 'update', n: ref, text });
    threads.replace(commentOf({ ...shown.remark, text }));
  });
  host.command('vis.comments.delete', async ({ remark: { root, ref, draft } }: ShownComment) => {
    if (draft) await drafts.remove([draft]);
    else await folders.at(root).controller.run({ type: 'comment', action: 'delete', n: ref });
  });
}

/** The quote is taken from the editor, which may hold more than has been saved. */
async function placeOf(
  engine: Engine,
  { uri, range }: vscode.CommentThread,
): Promise<CommentLocation> {
  const parent = resourceAt(engine, uri);
  const place = {
    file: pathOf(engine, uri),
    ...(parent && parent.type !== 'comment' && { parent: parent.ref }),
  };
  if (!range) return place;
  const document = await vscode.workspace.openTextDocument(uri);
  const quoted = document.getText(range).trim() ? range : wholeLines(document, range);
  return { ...place, lines: linesOf(range), ...quoteOf(document, quoted) };
}
