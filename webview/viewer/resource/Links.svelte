<!-- @component What a resource is linked with, and for a to-do who has worked on it. -->
<script lang="ts">
  import type { Detail, PageRow } from '../../../src/engine/overview/page-data';
  import { inEditorWords, nameOf, seatName } from '../../../src/engine/overview/labels';
  import { type Summary, textField } from '../../../src/engine/record/resource';
  import { ago } from '../../ui/clock.svelte';
  import State from '../State.svelte';
  import Unticked from '../Unticked.svelte';
  import ResourceList from './ResourceList.svelte';

  let { detail }: { detail: Detail } = $props();

  function historyText(each: Summary): string {
    if (each.type !== 'work') return `Vis said: ${inEditorWords(each.title)}`;
    const seat = textField(each, 'seat');
    const did = `${seat ? seatName(seat) : 'You'} ${each.completed ? 'worked' : 'started'} on it`;
    return each.outcome ? `${did}: ${each.outcome}` : did;
  }
</script>

{#snippet link({ resource, state }: PageRow)}
  <span class="muted">{nameOf(resource)}</span>
  <span class="clipped grow">{resource.title}</span>
  <Unticked of={resource} />
  <State {state} />
{/snippet}

<ResourceList title="Refers to" rows={detail.refersTo} line={link} />
<ResourceList title="Referred to by" rows={detail.referredBy} line={link} />
<ResourceList title="History" rows={detail.history.map((resource) => ({ resource }))}>
  {#snippet line({ resource })}
    <span class="clipped grow">{historyText(resource)}</span>
    <span class="muted">{ago(resource.created)}</span>
  {/snippet}
</ResourceList>
