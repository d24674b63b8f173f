<!-- @component A resource whole: as a page of its own, or in an inspector, which has `close`. -->
<script lang="ts">
  import type { Detail } from '../../../src/engine/overview/page-data';
  import Banner from '../../ui/Banner.svelte';
  import Blank from '../../ui/Blank.svelte';
  import { keepScroll } from '../../ui/editor';
  import Needs from '../needs/Needs.svelte';
  import { withoutEmptySections } from '../plan/empty-sections';
  import PlanWork from '../plan/PlanWork.svelte';
  import RunDetails from '../run/RunDetails.svelte';
  import Prose, { rendered } from '../Prose.svelte';
  import { store } from '../store.svelte';
  import Discussion from './Discussion.svelte';
  import Heading from './Heading.svelte';
  import Links from './Links.svelte';
  import Outline from './Outline.svelte';
  import Quotable from './Quotable.svelte';

  let { ref, close }: { ref: string; close?: () => void } = $props();

  // One that vanishes stays in view as it last was, with whatever the user has typed under it.
  let last: Detail | undefined;
  const given = $derived(store.details.get(ref));
  const detail = $derived.by(() => {
    if (typeof given === 'object') last = given;
    return last;
  });
  const type = $derived(store.typeNamed(detail?.resource.type ?? ''));
  const whole = $derived(detail?.resource.body ?? '');
  const body = $derived(detail?.members.length ? withoutEmptySections(whole) : whole);
  const path = $derived(detail?.resource.path ?? '');
  const { html, headings } = $derived(rendered(body, path));
  const canEdit = $derived(store.writable && detail === given);
  const run = $derived(
    [...store.runs.values()].find(
      ({ plan, report, jobs }) =>
        plan === ref || report === ref || jobs.some(({ todo }) => todo === ref),
    ),
  );
  // What waits on the resource itself is among its own buttons.
  const cards = $derived(
    [...store.needs.values()].filter(
      (card) =>
        card.env === store.frame?.env &&
        (card.todo === ref || (run?.plan === ref && card.run === run.id && card.kind !== 'plan')),
    ),
  );
  let discussion = $state<Discussion>();
</script>

{#if typeof given === 'string'}<Banner text={given} />{/if}
{#if detail && type}
  <div class={['scroller', { page: !close }]} {@attach keepScroll(ref)}>
    <article class="stack">
      <Heading {detail} {type} {run} {canEdit} {close} />
      {#if cards.length > 0}<Needs {cards} here={ref} />{/if}
      {#if run && type.name === 'plan'}<PlanWork {detail} {run} {canEdit} />{/if}
      {#if run && type.name === 'report'}<RunDetails {run} />
      {:else if body.trim()}
        <Quotable {detail} quote={(place) => discussion?.quote(place)}><Prose {html} /></Quotable>
      {/if}
      {#if run && type.name === 'todo'}<RunDetails {run} todo={ref} />{/if}
      {#if !run && type.name === 'plan'}<PlanWork {detail} {run} {canEdit} />{/if}
      <Links {detail} />
      <Discussion bind:this={discussion} {detail} />
    </article>
    {#if !close && headings.length > 1 && !run && detail.members.length === 0}<Outline
        {headings}
      />{/if}
  </div>
{:else if given === undefined}
  <Blank text="Reading…" />
{/if}

<style>
  .scroller {
    display: flex;
    flex: 1;
    gap: 40px;
    align-items: start;
    justify-content: center;
    padding: 14px 16px;
    overflow-y: auto;
  }
  .page {
    padding: 24px clamp(16px, 4vw, 40px);
    font-size: 14px;
  }
  article {
    flex: 0 1 860px;
    gap: 22px;
    min-width: 0;
  }
</style>
