// Runs the cases of test/support/runtime-cases.ts. It takes an output folder, a character, and a file of cases.
using System.Text.Json;
using System.Text.Json.Nodes;
using Clipwright;
using Clipwright.Runtime;

if (args.Length == 0)
{
    Manual.Example();
    return;
}

if (args[0] == "damaged")
{
    Console.Write(JsonSerializer.Serialize(Directory.GetDirectories("damaged").Select(FaultIn).OfType<string>()));
    return;
}

try
{
    Character character = Library.Open(args[0]).Load(args[1]);
    object answer = args[2] == "allocations"
        ? Allocated(character)
        : JsonNode.Parse(File.ReadAllText(args[2]))!.AsArray().Select(one => Run(character, one!)).ToArray();
    Console.Write(JsonSerializer.Serialize(answer));
}
catch (Exception thrown) when (thrown is InvalidDataException or ArgumentException)
{
    Console.Write(JsonSerializer.Serialize(thrown.Message));
}

static string? FaultIn(string folder)
{
    try
    {
        Library library = Library.Open(folder);
        foreach (string id in library.Ids) library.Load(id);
        return null;
    }
    catch (Exception thrown)
    {
        bool isClear = thrown is InvalidDataException or FileNotFoundException or DirectoryNotFoundException;
        return isClear && thrown.InnerException is not OutOfMemoryException ? null : $"{folder}: {thrown}";
    }
}

static List<object?> Run(Character character, JsonNode one)
{
    var heard = new List<object?>();
    var reactions = new Dictionary<string, string>();
    var player = new Player(character, (string?)one["default"]);
    void Hear(string line)
    {
        heard.Add(line.Trim());
        if (reactions.TryGetValue(line, out string? state)) player.Play(state);
    }
    player.StateEntered += state => Hear($"state {state.Name}");
    player.ClipMissing += state => Hear($"missing {state.Name}");
    player.WindowEntered += window => Hear($"enter {window.Name}");
    player.WindowExited += (window, cut) => Hear($"{(cut ? "cut" : "exit")} {window.Name}");
    player.EventReached += (name, argument) => Hear($"event {name} {argument}");
    var snapshot = new double[Player.SnapshotLength];
    player.Save(snapshot);
    List<Box> hitboxes = new(), hurtboxes = new();

    foreach (JsonArray step in one["do"]!.AsArray().Select(step => step!.AsArray()))
    {
        JsonNode? Given(int at) => at < step.Count ? step[at] : null;
        string Text(int at) => (string)step[at]!;
        int Whole(int at, int usual = 0) => (int?)Given(at) ?? usual;
        HitDirection Way(int at) => Enum.Parse<HitDirection>((string?)Given(at) ?? "side", true);
        switch (Text(0))
        {
            case "windowAt": heard.Add(character.State(Text(1)).WindowAt(Whole(2))?.Name ?? ""); break;
            case "hasFlag": heard.Add(character.State(Text(1)).HasFlag(Whole(2), Text(3))); break;
            case "isActionable": heard.Add(character.State(Text(1)).IsActionable(Whole(2))); break;
            case "reactionTo": heard.Add(character.ReactionTo(Whole(1), Way(2), (bool?)Given(3) ?? false).Name); break;
            case "actionable": heard.Add(player.Actionable); break;
            case "where":
                heard.Add(new object?[] { player.State?.Name, player.Frame, player.Clip ?? "", player.ClipFrame });
                break;
            case "window": heard.Add(player.Window?.Name ?? ""); break;
            case "status": heard.Add(new { finished = player.Finished, facing = player.Facing }); break;
            case "travel":
                Place travel = player.TakeRootMotion();
                heard.Add(new[] { travel.X, travel.Y, travel.Z, Math.Sin(travel.Yaw), Math.Cos(travel.Yaw) });
                break;
            case "when": reactions[Text(1)] = Text(2); break;
            case "airborne": player.Airborne = true; break;
            case "save": player.Save(snapshot); break;
            case "restore": player.Restore(Given(1)?.Deserialize<double[]>() ?? snapshot); break;
            case "play": player.Play(Text(1), Whole(2), Whole(3, 1)); break;
            case "hit": player.Hit(Whole(1), Way(2), (bool?)Given(3) ?? false, Whole(4)); break;
            case "hitpause": player.Hitpause(Whole(1)); break;
            case "queue": player.Queue(Text(1)); break;
            case "step": player.Step(Whole(1, 1)); break;
            case "advance": player.Advance((double)step[1]!); break;
            case "reset": player.Reset((uint?)(long?)Given(1)); break;
            case "land": heard.Add(player.Land()); break;
            case "proceed": player.Proceed(); break;
            case "canCancel": heard.Add(player.CanCancel(Text(1), (string?)Given(2))); break;
            case "snapshot":
                var numbers = new double[Player.SnapshotLength];
                player.Save(numbers);
                heard.Add(numbers);
                break;
            case "boxes":
                player.Hitboxes(hitboxes);
                player.Hurtboxes(hurtboxes);
                heard.Add(new[] { hitboxes, hurtboxes }.Select(boxes => boxes.Select(Described).ToArray()).ToArray());
                break;
            case "findHit":
                player.Hitboxes(hitboxes);
                character.State(Text(1)).HurtboxesAt(1, hurtboxes);
                var victim = new Stance(0, 0, (double)step[2]!, Whole(3));
                var cameFrom = new Stance(0, 0, (double)step[4]!);
                heard.Add(Overlap.FindHit(hitboxes, default, hurtboxes, victim, null, cameFrom)?.Name ?? "");
                break;
            case "generated": heard.Add(Characters.Find(character.Id).State(Text(1)).WindowAt(Whole(2)).Name); break;
            default: throw new NotSupportedException(Text(0));
        }
    }
    return heard;
}

static object?[] Described(Box box) =>
[
    box.Name, box.Group, Plain(box.Data), box.Radius,
    .. new[] { box.From, box.To, box.LastFrom, box.LastTo }
        .SelectMany(point => new object[] { point.X, point.Y, point.Z }),
];

static object? Plain(Json json) =>
    !json.Exists ? null
    : json.Fields.Any() ? json.Fields.ToDictionary(field => field.Key, field => Plain(field.Value))
    : json.Items.Count > 0 ? json.Items.Select(Plain).ToArray()
    : (object?)json.Text ?? (object?)json.Number ?? json.IsTrue;

// The bytes that a second round of ticks takes, once the first has decoded the boxes and grown the lists.
static object Allocated(Character character)
{
    string[] names = character.Data["states"].Fields.Select(field => field.Key).ToArray();
    var player = new Player(character, "Idle");
    var snapshot = new double[Player.SnapshotLength];
    List<Box> hitboxes = new(), hurtboxes = new();
    var spent = new List<string> { "other" };
    int events = 0, hits = 0;
    player.WindowEntered += _ => events++;
    player.EventReached += (_, _) => events++;
    long Round()
    {
        long before = GC.GetAllocatedBytesForCurrentThread();
        for (int tick = 0; tick < names.Length * 40; tick++)
        {
            if (tick % 40 == 0) player.Play(names[tick / 40]);
            if (tick % 40 == 30) player.Hit(tick % 50 + 1, HitDirection.Up, hitpause: 2);
            player.Save(snapshot);
            player.Step();
            player.Restore(snapshot);
            player.Advance(1 / 60.0);
            player.TakeRootMotion();
            player.Hitboxes(hitboxes);
            player.Hurtboxes(hurtboxes);
            if (player.CanCancel("Idle", "hit") || player.HasFlag("invulnerable") || player.Actionable == true)
                events++;
            if (Overlap.FindHit(hitboxes, default, hurtboxes, new Stance(0, 0, 0.8, -1), spent) != null) hits++;
        }
        return GC.GetAllocatedBytesForCurrentThread() - before;
    }
    Round();
    return new { bytes = Round(), events, hits };
}
