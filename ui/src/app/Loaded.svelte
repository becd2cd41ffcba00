<!-- Renders its children with a resource's value, or else a loading or an error placeholder. -->
<script lang="ts" generics="T">
  import type { Snippet } from "svelte";
  import Button from "../controls/Button.svelte";
  import Placeholder from "../controls/Placeholder.svelte";
  import Skeleton from "../controls/Skeleton.svelte";
  import type { Resource } from "./live.svelte";

  const { resource, children }: { resource: Resource<T>; children: Snippet<[T]> } = $props();
  // While the broker is unreachable, `Frame` says so, and the last value stays on the screen.
  const failure = $derived(
    resource.value !== null && resource.failure?.code === "unreachable" ? null : resource.failure,
  );
</script>

{#if failure}
  <Placeholder icon="warning" title="This could not be read" text={failure.message}>
    <Button onclick={resource.reload}>Try again</Button>
  </Placeholder>
{:else if resource.value === null}
  <Skeleton />
{:else}
  {@render children(resource.value)}
{/if}
