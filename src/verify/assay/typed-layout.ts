// Paths and values as types, worked out from a layout that is declared `as const`.

type Hex = `0x${string}`;
type Item = { readonly label: string; readonly type: string; readonly namespace?: string };

type Placed = Item & {
  readonly slot: string;
  readonly offset: number;
  readonly astId?: number;
  readonly contract?: string;
};
type Described = { readonly label: string; readonly [field: string]: unknown };

/** solc's `storageLayout` output. */
export type ArtifactLayout = {
  readonly storage: readonly Placed[];
  readonly types: { readonly [id: string]: Described } | null;
};

type TypeOf<L extends ArtifactLayout, Id> = Id extends keyof L["types"] ? L["types"][Id] : never;
type Named<Items, Name> =
  Extract<Items, { label: Name }> extends infer Found
    ? Found extends { type: infer Id }
      ? Id
      : never
    : never;

type Elementary<Label> = Label extends "bool"
  ? boolean
  : Label extends "string"
    ? string | Uint8Array
    : Label extends `address${string}` | `contract ${string}` | `bytes${number | ""}`
      ? Hex
      : Label extends `${"u" | ""}int${number}` | `enum ${string}`
        ? bigint | number
        : bigint | number | boolean | Hex;

type Plain<T> = T extends { variants: readonly (infer Name)[] }
  ? Name | bigint | number
  : T extends { underlying: infer Label }
    ? Elementary<Label>
    : T extends { label: infer Label }
      ? Elementary<Label>
      : never;

type Value<L extends ArtifactLayout, T> = T extends { encoding: "mapping" }
  ? never
  : T extends { base: infer Element }
    ? readonly Value<L, TypeOf<L, Element>>[]
    : T extends { members: readonly (infer Member extends Item)[] }
      ? {
          readonly [M in Member as TypeOf<L, M["type"]> extends { encoding: "mapping" }
            ? never
            : M["label"]]: Value<L, TypeOf<L, M["type"]>>;
        }
      : Plain<T>;

type Key<T> = T extends { label: "string" }
  ? string
  : Plain<T> extends infer V
    ? V extends bigint | number | boolean | string
      ? `${V}`
      : never
    : never;

type Step<L extends ArtifactLayout, T, S> = T extends { key: infer K; value: infer V }
  ? S extends Key<TypeOf<L, K>>
    ? TypeOf<L, V>
    : string extends S
      ? TypeOf<L, V>
      : never
  : T extends { base: infer Element }
    ? S extends `${bigint | number}`
      ? TypeOf<L, Element>
      : [S, T] extends ["length", { encoding: "dynamic_array" }]
        ? { label: "uint256" }
        : never
    : T extends { members: readonly (infer Member)[] }
      ? TypeOf<L, Named<Member, S>>
      : never;

type Walk<L extends ArtifactLayout, T, Path> = Path extends `"${infer K}".${infer Rest}`
  ? Walk<L, Step<L, T, K>, Rest>
  : Path extends `"${infer K}"`
    ? Step<L, T, K>
    : Path extends `${infer S}.${infer Rest}`
      ? Walk<L, Step<L, T, S>, Rest>
      : Step<L, T, Path>;

type Variables<L extends ArtifactLayout> = L["storage"][number];
type NamespaceMembers<L extends ArtifactLayout> =
  TypeOf<L, Extract<Variables<L>, { namespace: string }>["type"]> extends infer Struct
    ? Struct extends { members: readonly (infer Member)[] }
      ? Member
      : never
    : never;

/** `name#2` tells namesakes apart. A namespace's member may go without the namespace. */
type Root<L extends ArtifactLayout, Name> = Name extends `${infer Label}#${number}`
  ? TypeOf<L, Named<Variables<L>, Label>>
  : Name extends Variables<L>["label"]
    ? TypeOf<L, Named<Variables<L>, Name>>
    : TypeOf<L, Named<NamespaceMembers<L>, Name>>;

type Resolve<L extends ArtifactLayout, Path> = Path extends `eip1967.${infer Name}`
  ? Name extends "implementation" | "admin" | "beacon"
    ? { label: "address" }
    : never
  : Path extends `${infer Name}.${infer Rest}`
    ? Walk<L, Root<L, Name>, Rest>
    : Root<L, Path>;

/** A layout imported from JSON has no literal types, so it is checked only when it runs. */
type IsLoose<L extends ArtifactLayout> = string extends Variables<L>["label"] ? true : false;

export type ValueAt<L extends ArtifactLayout, Path extends string> =
  IsLoose<L> extends true ? unknown : Value<L, Resolve<L, Path>>;

export type PathIn<L extends ArtifactLayout, Path extends string> =
  IsLoose<L> extends true
    ? Path
    : [Value<L, Resolve<L, Path>>] extends [never]
      ? Exclude<Variables<L>["label"], Path>
      : Path;
