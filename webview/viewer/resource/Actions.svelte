<!-- @component What can be done to a resource now, in its type's own words. -->
<script lang="ts">
  import type { Row } from '../../../src/engine/overview/page-data';
  import { isOpen, listField } from '../../../src/engine/record/resource';
  import { actionsFor, type Action } from '../../../src/engine/resources/manifest';
  import Button from '../../ui/Button.svelte';
  import { store, type ShownType } from '../store.svelte';
  import { capitalized } from '../words';

  /** `brief` offers only what answers the resource's call on the user. */
  let { row, type, brief = false }: { row: Row; type: ShownType; brief?: boolean } = $props();

  const { resource, standing, version: seen } = $derived(row);
  const { ref } = $derived(resource);
  const options = $derived(
    isOpen(resource) && type.fields.options?.flag ? listField(resource, 'options') : [],
  );
  const approvable = $derived(Object.values(type.words).some(({ vouches }) => vouches));
  const actions = $derived(actionsFor(type, resource, standing.vouched).filter(stands));

  /** The rest are under "More". What is approved ends by itself, and is proposed by its author. */
  function stands({ name, by }: Action): boolean {
    if (name === 'reopen' || name === 'restore') return true;
    // Closing it by hand would leave its work in the fork.
    if (standing.stage && standing.stage !== 'queued') return false;
    if (name === 'start' && standing.lane !== 'ready') return false;
    if (brief || approvable)
      return by === 'user' && name !== 'force-delete' && !(brief && name === 'pause');
    return name === 'complete' || name in type.words;
  }

  function labelFor({ name, word }: Action): string {
    if (name === 'reject') return 'Request Changes';
    return name === 'complete' && options.length > 0 ? 'Other…' : capitalized(word);
  }

  function run({ name }: Action): void {
    // A verdict takes the pending comments of a review with it.
    if (name === 'approve' || name === 'reject') store.command(name, { ref, seen });
    else void store.ask({ ask: 'perform', ref, action: name, seen });
  }

  const leading = $derived(
    ['approve', 'continue', 'complete'].find((name) =>
      actions.some((action) => action.name === name),
    ),
  );
</script>

<div role="group" aria-label="Actions">
  {#each options as text, at (at)}
    <Button
      primary
      label={text}
      onclick={() =>
        store.ask({ ask: 'request', type: type.name, action: 'complete', n: ref, text, seen })}
    />
  {/each}
  {#each actions.toSorted((a, b) => Number(b.name === leading) - Number(a.name === leading)) as action (action.name)}
    <Button
      primary={action.name === leading && options.length === 0}
      label={labelFor(action)}
      onclick={() => run(action)}
    />
  {/each}
  {#if standing.stage === 'review'}
    <Button primary label="Review" onclick={() => store.command('reviewLanding', { ref })} />
  {:else if standing.running}
    <Button label="Show Run" onclick={() => store.command('showRun', { ref })} />
  {:else if standing.vouched && standing.lane === 'doing'}
    <Button label="Run in Parallel" onclick={() => store.command('runPlan', { ref })} />
  {/if}
  {#if !brief}
    {#if listField(resource, 'files').length > 0}
      <Button label="Show Changes" onclick={() => store.command('showChanges', { ref })} />
    {/if}
    {#if type.view === 'document'}
      <Button
        icon="diff"
        label="Changes Since My Review"
        onclick={() => store.command('changesSinceReview', { ref })}
      />
    {/if}
    <Button icon="ellipsis" label="More Actions" onclick={() => store.command('act', { ref })} />
  {/if}
</div>

<style>
  div {
    display: flex;
    flex-wrap: wrap;
    gap: 6px;
    align-items: center;
  }
</style>
