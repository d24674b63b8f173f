<!-- @component What can be done to a resource now, with the likely next step first. -->
<script lang="ts">
  import type { Detail, RunCard } from '../../../src/engine/overview/page-data';
  import { isOpen, listField } from '../../../src/engine/record/resource';
  import { actionsFor, type Action } from '../../../src/engine/resources/types/manifest';
  import Button from '../../ui/Button.svelte';
  import { type Command, store, type ShownType } from '../store.svelte';
  import { capitalized } from '../../../src/engine/overview/labels';

  let { detail, type, run }: { detail: Detail; type: ShownType; run: RunCard | undefined } =
    $props();

  interface Offer {
    label: string;
    take: () => unknown;
    /** It may be the main button. */
    isPrimary?: boolean;
  }

  const { resource, state, version: seen, members } = $derived(detail);
  const { ref } = $derived(resource);
  const options = $derived(
    isOpen(resource) && type.fields.options?.flag ? listField(resource, 'options') : [],
  );
  const likely = $derived(
    [...store.needs.values()]
      .find((card) => card.ref === ref && card.env === store.frame?.env)
      ?.choices.find(({ primary }) => primary)?.text,
  );
  const approvable = $derived(
    Object.values(type.words).some(({ recordsApproval }) => recordsApproval),
  );
  const job = $derived(run?.jobs.find(({ todo }) => todo === ref));

  /** The rest are under "More". What is approved ends by itself, and is proposed by its author. */
  function isShown({ name, by }: Action): boolean {
    if (name === 'reopen' || name === 'restore') return true;
    // Closing it by hand would leave its work in the fork.
    if (state.stage && state.stage !== 'queued') return false;
    if (name === 'start' && state.lane !== 'ready') return false;
    if (approvable) return by === 'user' && name !== 'force-delete';
    return name === 'complete' || name in type.words;
  }

  function offerOf({ name, word }: Action): Offer {
    const other = name === 'complete' && options.length > 0 ? 'Other…' : capitalized(word);
    const finishes =
      name === 'complete' &&
      options.length === 0 &&
      (type.name === 'todo' ? state.lane === 'doing' : !run);
    return {
      label: name === 'reject' ? 'Request Changes' : other,
      isPrimary: finishes || ['approve', 'continue', 'unblock'].includes(name),
      // A verdict takes the pending comments of a review with it.
      take: () =>
        name === 'approve' || name === 'reject'
          ? store.command(name, { ref, seen })
          : store.ask({ ask: 'perform', ref, action: name, seen }),
    };
  }

  const offers = $derived.by(() => {
    const command = (label: string, name: Command['command'], isPrimary = false): Offer => ({
      label,
      isPrimary,
      take: () => store.command(name, { ref, seen }),
    });
    const runnable =
      isOpen(resource) && !state.running && members.some((each) => isOpen(each.resource));
    const landed = job?.landed?.before && job.landed.count > 0 && !job.undone;
    const all = [
      runnable && !state.isApproved && command('Approve and Run…', 'approveAndRun', true),
      runnable && state.isApproved && state.lane === 'doing' && command('Run…', 'runPlan', true),
      type.name === 'todo' &&
        state.lane === 'ready' &&
        !state.stage &&
        command('Give to Agent', 'giveToAgent', true),
      landed && command('Show Diff', 'showDiff', true),
      landed && command('Follow Up…', 'followUp'),
      landed && command('Revert', 'revert'),
      // It may have been run in a teammate's clone.
      type.name === 'todo' &&
        !!resource.completed &&
        !job &&
        command('Find Its Commit', 'showDiff'),
      ...actionsFor(type, resource, state.isApproved).filter(isShown).map(offerOf),
      type.name === 'plan' && isOpen(resource) && command('Edit Outline', 'editOutline'),
      listField(resource, 'files').length > 0 && command('Show Changes', 'showChanges'),
    ].filter((offer) => !!offer);
    return all.toSorted((a, b) => Number(!!b.isPrimary) - Number(!!a.isPrimary));
  });
</script>

<div class="inline wrap" role="group" aria-label="Actions">
  {#each options as text, at (at)}
    <Button
      primary={text === likely}
      label={text}
      onclick={() =>
        store.ask({ ask: 'request', type: type.name, action: 'complete', n: ref, text, seen })}
    />
  {/each}
  {#each offers as { label, isPrimary, take }, at (label)}<Button
      primary={at === 0 && isPrimary}
      {label}
      onclick={take}
    />{/each}
  {#if type.view === 'document'}
    <Button
      icon="diff"
      label="Changes Since My Review"
      onclick={() => store.command('changesSinceReview', { ref })}
    />
  {/if}
  <Button icon="ellipsis" label="More Actions" onclick={() => store.command('act', { ref })} />
</div>
