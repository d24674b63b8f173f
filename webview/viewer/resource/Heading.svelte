<script lang="ts">
  import type { Detail, RunCard } from '../../../src/engine/overview/page-data';
  import { ago } from '../../ui/clock.svelte';
  import Button from '../../ui/Button.svelte';
  import Icon from '../../ui/Icon.svelte';
  import State from '../State.svelte';
  import { store, type ShownType } from '../store.svelte';
  import Unticked from '../Unticked.svelte';
  import InPlace from '../../ui/InPlace.svelte';
  import Fields from './Fields.svelte';
  import Actions from './Actions.svelte';

  interface Props {
    detail: Detail;
    type: ShownType;
    run: RunCard | undefined;
    canEdit: boolean;
    close?: () => void;
  }

  let { detail, type, run, canEdit, close }: Props = $props();

  const { resource, state } = $derived(detail);

  const rename = (text: string): Promise<boolean> =>
    store.ask({ ask: 'request', type: type.name, action: 'update', n: resource.ref, text });
</script>

<header class="stack">
  <p class="line inline">
    <Icon name={type.icon} />
    <span class="label">{type.title} {resource.n}</span>
    <State {state} />
    <Unticked of={resource} />
    <span class="grow muted clipped">
      {[state.seat, state.why, ago(resource.updated)].filter(Boolean).join(' · ')}
    </span>
    <Button
      icon="edit"
      label="Edit Text"
      onclick={() => store.command('edit', { ref: resource.ref })}
    />
    {#if close}<Button icon="close" label="Close" onclick={close} />{/if}
  </p>
  <h1>
    {#if canEdit && !type.spoken}<InPlace
        label="Change the Title"
        value={resource.title}
        save={rename}
      >
        {resource.title}
      </InPlace>{:else}{resource.title}{/if}
  </h1>
  {#if resource.abstract}<p class="muted">{resource.abstract}</p>{/if}
  <Fields {detail} {type} {canEdit} />
  {#if canEdit}<Actions {detail} {type} {run} />{/if}
</header>

<style>
  header {
    padding-bottom: 16px;
    border-bottom: 1px solid var(--line);
  }
  .line {
    gap: 8px;
    font-size: 13px;
  }
  .label {
    white-space: nowrap;
  }
  h1 {
    font-size: 1.6em;
    line-height: 1.25;
    overflow-wrap: anywhere;
  }
</style>
