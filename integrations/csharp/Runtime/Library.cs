#nullable enable
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Security.Cryptography;

namespace Clipwright.Runtime
{
    /// <summary>The characters of one manifest. Each is loaded once, and shared.</summary>
    public sealed class Library
    {
        const string ManifestName = "manifest.json";
        const int LatestFormat = 2;

        readonly Func<string, byte[]> read;
        readonly Json characters;
        readonly Dictionary<string, Character> loaded = new Dictionary<string, Character>();

        /// <param name="read">Gives a file's bytes by its path from the manifest, which has forward slashes.</param>
        public Library(Func<string, byte[]> read)
        {
            this.read = read;
            characters = ParseVersioned(read(ManifestName), ManifestName)["characters"];
            if (!characters.Exists) throw new InvalidDataException($"{ManifestName} is not a manifest.");
        }

        /// <summary>Opens the folder that a build has published to.</summary>
        public static Library Open(string folder) => new Library(path => File.ReadAllBytes(Path.Combine(folder, path)));

        public IEnumerable<string> Ids => characters.Fields.Select(field => field.Key);

        public Character Load(string id)
        {
            lock (loaded)
            {
                if (loaded.TryGetValue(id, out Character? known)) return known;
                Json entry = characters[id];
                if (!Ids.Contains(id)) throw Names.Unknown("The manifest", "character", id, Ids);
                string path = entry["data"]["path"].Text ?? "";
                if (path.Length == 0 || path.Contains('\0')) throw Damaged(ManifestName);
                byte[] bytes = read(path);
                if (HashOf(bytes) != entry["data"]["sha256"].Text)
                {
                    throw new InvalidDataException(
                        $"{path} is not the file that the manifest lists. "
                        + "It is damaged or being published: open the library again.");
                }
                Json data = ParseVersioned(bytes, path);
                return loaded[id] = Trusting(path, () => new Character(id, data, entry["stale"].IsTrue));
            }
        }

        static string HashOf(byte[] bytes)
        {
            using SHA256 hasher = SHA256.Create();
            return string.Concat(hasher.ComputeHash(bytes).Select(part => part.ToString("x2")));
        }

        /// <summary>Runs work that meets a damaged file with whichever exception its code runs into.</summary>
        static T Trusting<T>(string path, Func<T> work)
        {
            try
            {
                return work();
            }
            catch (Exception cause)
            {
                throw Damaged(path, cause);
            }
        }

        static InvalidDataException Damaged(string path, Exception? cause = null) =>
            new InvalidDataException($"{path} is damaged, or was changed after the build. Build it again.", cause);

        static Json ParseVersioned(byte[] bytes, string path)
        {
            Json json = Trusting(path, () => Json.Parse(bytes));
            int version = json["formatVersion"].Whole
                ?? throw new InvalidDataException($"{path} was not written by Clipwright.");
            if (version <= LatestFormat) return json;
            throw new InvalidDataException(
                $"{path} is in format {version}, and this library reads up to {LatestFormat}. Update it.");
        }
    }
}
