#nullable enable
using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Runtime.Serialization.Json;
using System.Xml;
using System.Xml.Linq;

namespace Clipwright.Runtime
{
    /// <summary>
    /// A value from a data file, such as the game's own data. Asking for what is absent gives <see cref="None"/>.
    /// </summary>
    public sealed class Json
    {
        public static readonly Json None = new Json(null);

        /// <summary>A stack overflow would end the game, since nothing can catch it.</summary>
        const int MostDepth = 256;

        readonly object? value;

        Json(object? value) => this.value = value;

        /// <summary>False for null, and for a field that is absent.</summary>
        public bool Exists => value != null;

        public string? Text => value as string;

        public double? Number => value is double number ? number : (double?)null;

        public bool IsTrue => value is bool flag && flag;

        public IReadOnlyList<Json> Items => value as Json[] ?? Array.Empty<Json>();

        public IEnumerable<KeyValuePair<string, Json>> Fields =>
            value as Dictionary<string, Json> ?? Enumerable.Empty<KeyValuePair<string, Json>>();

        public Json this[string field] =>
            value is Dictionary<string, Json> fields && fields.TryGetValue(field, out Json? found) ? found : None;

        internal int? Whole => (int?)Number;

        internal string[] Texts => Items.Select(item => item.Text ?? "").ToArray();

        /// <summary>This is the one JSON reader that .NET Standard has, so the library needs no package.</summary>
        internal static Json Parse(byte[] utf8)
        {
            var quotas = new XmlDictionaryReaderQuotas();
            XmlDictionaryReaderQuotas.Max.CopyTo(quotas);
            quotas.MaxDepth = MostDepth;
            using XmlDictionaryReader reader = JsonReaderWriterFactory.CreateJsonReader(utf8, quotas);
            return From(XElement.Load(reader));
        }

        static Json From(XElement element) => new Json((string?)element.Attribute("type") switch
        {
            "object" => FieldsOf(element),
            "array" => element.Elements().Select(From).ToArray(),
            "number" => double.Parse(element.Value, CultureInfo.InvariantCulture),
            "boolean" => element.Value == "true",
            "null" => (object?)null,
            _ => element.Value,
        });

        /// <summary>
        /// The reader turns a first field called "__type", and a name that XML forbids, into attributes.
        /// </summary>
        static Dictionary<string, Json> FieldsOf(XElement element)
        {
            var fields = new Dictionary<string, Json>();
            if (element.Attribute("__type") is XAttribute type) fields["__type"] = new Json(type.Value);
            foreach (XElement field in element.Elements())
                fields[(string?)field.Attribute("item") ?? field.Name.LocalName] = From(field);
            return fields;
        }
    }
}
