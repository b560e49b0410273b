//! The table, classic and csv formats of real probes.

use std::collections::HashMap;
use std::time::Duration;

use vprof::{Format, Probe, Profile, hprof, kprof, nhprof, nkprof, nvprof, vprof};

use crate::support::isolated;

fn profile(work: impl FnOnce()) -> Profile {
    vprof::capture(work).1
}

/// The matching probes after `work`, with their registers, which a capture does not hold.
fn with_registers(work: impl FnOnce(), pattern: &str) -> Profile {
    work();
    vprof::snapshot().filter(pattern)
}

/// The csv's rows for the probe `name`, by column.
fn rows(profile: &Profile, name: &str) -> Vec<HashMap<String, String>> {
    let text = profile.render(Format::Csv);
    let mut reader = csv::Reader::from_reader(text.as_bytes());
    let header = reader.headers().unwrap().clone();
    let by_column = |row: csv::StringRecord| -> HashMap<String, String> {
        header.iter().map(str::to_owned).zip(row.iter().map(str::to_owned)).collect()
    };
    reader.records().map(|row| by_column(row.unwrap())).filter(|row| row["name"] == name).collect()
}

/// The cells of `row` in `columns`, which are separated by spaces.
fn cells<'a>(row: &'a HashMap<String, String>, columns: &str) -> Vec<&'a str> {
    columns.split(' ').map(|column| row[column].as_str()).collect()
}

/// The table's lines from the one that starts with `start`, with single spaces between words.
fn lines_from(profile: &Profile, start: &str) -> Vec<String> {
    let table = profile.to_string();
    let lines = table.lines().skip_while(|line| !line.starts_with(start));
    let lines: Vec<String> =
        lines.map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    assert!(!lines.is_empty(), "no line starts with {start:?} in\n{table}");
    lines
}

#[test]
fn classic_is_the_c_dump_to_the_letter() {
    isolated(|| {
        let mut line = 0;
        let work = || {
            let (count, sum) = (80_381_u64, 4_036_955_604_u64);
            let (rest, others) = (sum - 104_947, count - 2);
            let middle = (0..others).map(|at| rest / others + u64::from(at < rest % others));
            for value in middle.chain([0, 104_947]) {
                (_, line) = (vprof!(value), line!());
            }
            for size in [10, 16, 34] {
                nhprof!("classic size", size, [16, 256]);
            }
            for value in 1..=3 {
                nvprof!("classic\nodd", value, |p| if p.value() % 2 == 1 {
                    p.ivar[0] += 1;
                    p.i64var[1] += 2;
                    p.dvar[0] += 0.75;
                });
            }
            nvprof!("classic flag", true);
            nvprof!("classic nan", f64::NAN);
            vprof::ntprof_begin!("classic never ended");
            vprof::ntprof_end!("classic never begun");
            kprof!(1);
        };
        let profile = with_registers(work, "*/formats.rs");
        let expected = [
            "event avg [min : max] total count",
            &format!("{}:{line} 50222.75916 [0 : 104947] 4036955604 80381 ", file!()),
            r"classic\nodd 2 [1 : 3] 6 3 IVAR0 2 I64VAR1 4 DVAR0 1.500000 ",
            "classic flag 1 [1 : 1] 1 1 ",
            "classic nan 0 [0 : 0] 0 0 ",
            "classic size 20 [10 : 34] 60 3 (1 < 16) (2 < 256) (0 >= 256) ",
        ];
        assert_eq!(profile.render(Format::Classic), expected.join("\n") + "\n");
    });
}

#[test]
fn csv_figures_are_those_of_the_sorted_values() {
    isolated(|| {
        let mut random = fastrand::Rng::with_seed(1);
        let mut values: Vec<i64> = (0..1000).map(|_| random.i64(-200..200)).collect();
        let profile =
            profile(|| values.iter().for_each(|&value| _ = nvprof!("csv figures", value)));
        let header =
            "kind,name,key,file,line,count,sum,min,max,mean,p50,p90,p99,self,allocs,bytes,";
        assert!(profile.render(Format::Csv).starts_with(header));

        values.sort_unstable();
        let sum: i64 = values.iter().sum();
        let row = &rows(&profile, "csv figures")[0];
        let expected =
            [1000, sum, values[0], values[999], values[499], values[899], values[989], 0];
        let found = cells(row, "count sum min max p50 p90 p99 estimated");
        assert_eq!(found, expected.map(|figure| figure.to_string()));
        assert_eq!(row["mean"].parse(), Ok(sum as f64 / 1000.0));
        assert_eq!(cells(row, "kind file key self allocs"), ["value", file!(), "", "", ""]);
    });
}

#[test]
fn csv_numbers_are_plain_and_keep_every_digit() {
    isolated(|| {
        let profile = profile(|| {
            [1e-30, 1e30].into_iter().for_each(|value| _ = nvprof!("csv floats", value));
            [u64::MAX, u64::MAX - 1].into_iter().for_each(|value| _ = nvprof!("csv large", value));
            [f64::MAX; 2].into_iter().for_each(|value| _ = nvprof!("csv beyond", value));
        });
        let floats = &rows(&profile, "csv floats")[0];
        let expected = [format!("0.{}1", "0".repeat(29)), format!("1{}", "0".repeat(30))];
        assert_eq!(cells(floats, "min max"), expected);
        let large = &rows(&profile, "csv large")[0];
        assert_eq!(cells(large, "sum mean"), ["36893488147419103229", "18446744073709551614.5"]);
        let beyond = &rows(&profile, "csv beyond")[0];
        assert_eq!(cells(beyond, "sum note"), ["", "the sum is beyond the range of f64"]);
    });
}

#[test]
fn csv_text_stays_text() {
    isolated(|| {
        let keys = [
            ("=1+1", "'=1+1"),
            (" @sum", "' @sum"),
            ("-1", "'-1"),
            ("\t+1", "'\t+1"),
            ("a,\"b\"\nc", "a,\"b\"\nc"),
            ("\r\x1b[2J", r"\r\u{1b}[2J"),
            ("", ""),
        ];
        let profile = profile(|| {
            for (at, (key, _)) in keys.iter().enumerate() {
                (at..keys.len()).for_each(|_| nkprof!("=csv text", *key));
            }
            nkprof!("csv integers", -1, 2.5);
        });
        let found: Vec<String> =
            rows(&profile, "'=csv text").iter().map(|row| row["key"].clone()).collect();
        assert_eq!(found, keys.map(|(_, written)| written));
        assert_eq!(
            cells(&rows(&profile, "csv integers")[0], "key key_type sum"),
            ["-1", "int", "2.5"]
        );
    });
}

#[test]
fn csv_keeps_what_its_first_columns_cannot_hold() {
    isolated(|| {
        let work = || {
            for value in [0.25, 3.0, f64::NAN] {
                nhprof!("csv rest", value, [0.5, 2], |p| p.ivar[2] = -7);
            }
            nvprof!("csv wait", Duration::from_micros(3));
            nvprof!("csv wait", Duration::from_micros(5));
        };
        let profile = with_registers(work, "csv *");
        let expected = ["(1 < 0.5) (0 < 2) (1 >= 2)", "ivar[2]=-7", "1", "1 NaN counted apart"];
        assert_eq!(cells(&rows(&profile, "csv rest")[0], "buckets registers nan note"), expected);

        let (merged, by_site) = (rows(&profile, "csv wait"), rows(&profile.by_site(), "csv wait"));
        assert_eq!(cells(&merged[0], "count sum unit"), ["2", "8000", "ns"]);
        let sites: Vec<String> =
            by_site.iter().map(|row| cells(row, "file line").join(":")).collect();
        assert_eq!((merged.len(), &merged[0]["sites"]), (1, &sites.join("; ")));
    });
}

#[test]
fn probes_never_hit_are_named_and_a_nan_is_a_hit() {
    isolated(|| {
        if std::hint::black_box(false) {
            nvprof!("unhit value", 1);
            nkprof!("unhit keys", 1);
        }
        nvprof!("unhit but for NaN", f64::NAN);
        let profile = vprof::snapshot().filter("unhit*");
        for name in ["unhit value", "unhit keys"] {
            assert_eq!(cells(&rows(&profile, name)[0], "key count min mean"), ["", "0", "", ""]);
        }
        let never = lines_from(&profile, "never hit:");
        let place = |name| format!("({}:{})", file!(), profile.get(name).unwrap().line());
        let expected =
            ["unhit value", "unhit keys"].map(|name| format!("never hit: {name} {}", place(name)));
        assert_eq!(never, expected);
        assert_eq!(lines_from(&profile, "unhit but")[1], "1 NaN counted apart");
    });
}

#[test]
fn the_table_marks_estimates_and_gives_rates_and_units() {
    isolated(|| {
        let profile = profile(|| {
            for at in 1..=100_000_u32 {
                nvprof!("exact", at % 10);
                nvprof!("rough", at);
                nvprof!("rare", at == 7);
                nvprof!("usual", at != 7);
            }
            nvprof!("pause", Duration::from_micros(1500));
        });
        let row = |name| lines_from(&profile.filter(name), name)[..].join(" ");
        assert!(row("exact").starts_with("exact 100,000 4.5 [0 : 9] 450,000 2.87 4 8 9 ████████ "));
        assert!(row("rare").starts_with("rare 100,000 0.0010% true 1 "));
        assert!(row("usual").starts_with("usual 100,000 99.999% true 99,999 "));
        assert!(row("pause").starts_with("pause 1 1.50 ms [1.50 ms : 1.50 ms] 1.50 ms "));

        let rough = row("rough").replace(',', "");
        let estimates =
            rough.split(' ').filter_map(|word| word.strip_prefix('~')?.parse::<f64>().ok());
        let errors: Vec<f64> = estimates
            .zip([1e5 / 12_f64.sqrt(), 5e4, 9e4, 9.9e4])
            .map(|(found, real)| found / real - 1.0)
            .collect();
        assert!(errors.len() == 4 && errors.iter().all(|error| error.abs() < 0.01), "{rough}");
    });
}

#[test]
fn the_table_shows_where_a_merged_event_is_and_why_others_are_apart() {
    isolated(|| {
        let first = line!() + 2;
        let profile = profile(|| {
            nvprof!("twice", 1);
            (0..1500).for_each(|_| _ = nvprof!("twice", 1));
            nvprof!("mixed", 1);
            nvprof!("mixed", Duration::ZERO);
        });
        let table = lines_from(&profile, "twice").join("\n");
        assert!(table.contains(&format!("{}:{first} (+1)", file!())), "{table}");
        assert!(table.contains(&format!("1,500 at {0}:{1} 1 at {0}:{first}", file!(), first + 1)));
        assert_eq!(table.matches("because their units differ").count(), 2, "{table}");
    });
}

#[test]
fn a_histogram_has_shares_and_running_shares() {
    isolated(|| {
        let profile =
            profile(|| [1, 16, 17, 256].into_iter().for_each(|n| _ = hprof!(n, [16, 256])));
        let lines = lines_from(&profile, "HISTOGRAM n");
        assert!(lines[0].starts_with("HISTOGRAM n 4 hits avg 72.5 [1 : 256] total 290 "));
        let buckets: Vec<&str> =
            lines[1..4].iter().map(|line| line.trim_end_matches(['█', ' '])).collect();
        assert_eq!(
            buckets,
            ["< 16 1 25.0% 25.0%", "16 .. 256 2 50.0% 75.0%", ">= 256 1 25.0% 100.0%"]
        );
    });
}

#[test]
fn keys_come_by_count_unless_they_are_a_small_range() {
    isolated(|| {
        let profile = profile(|| {
            for key in -2..28_i32 {
                for _ in 0..key + 3 {
                    nkprof!("near", key);
                    nkprof!("far", key * 1000);
                }
            }
            ["", "a ", "a", "\"a \"", "\n", r"\n"]
                .into_iter()
                .for_each(|key| nkprof!("edges", key));
        });
        let keys = |title, count| -> Vec<String> {
            let rows = lines_from(&profile, title).into_iter().skip(2).take(count);
            rows.map(|row| row.rsplitn(5, ' ').last().unwrap().to_owned()).collect()
        };
        assert_eq!(keys("KEYS near", 30), Vec::from_iter((-2..28).map(|key| key.to_string())));
        assert_eq!(
            keys("KEYS far", 20),
            Vec::from_iter((8..28).rev().map(|key| format!("{key}000")))
        );
        assert_eq!(lines_from(&profile, "KEYS far")[22], "10 more keys left out: 55 hits, 11.8%");
        assert_eq!(rows(&profile, "far").len(), 30);
        assert_eq!(
            keys("KEYS edges", 6),
            [r#""""#, r#""\n""#, r#""\"a \"""#, r"\n", "a", r#""a ""#]
        );
    });
}

#[test]
fn long_names_keep_what_tells_them_apart() {
    let name =
        |at| format!("{} shard {at:03} {}", "a long start".repeat(9), "a long end".repeat(9));
    isolated(|| {
        let profile = profile(|| (0..300).for_each(|at| _ = Probe::new(&name(at)).record(at)));
        let table = profile.to_string();
        let values = table.split("QUANTILES").next().unwrap();
        assert!(table.lines().all(|line| line.chars().count() <= 100), "{table}");
        for at in 0..300 {
            assert_eq!(values.matches(&format!("d {at:03} ")).count(), 1, "{at}\n{table}");
        }
    });
}

#[test]
fn a_timed_row_has_its_total_and_self_time_in_nanoseconds() {
    isolated(|| {
        let profile = profile(|| {
            vprof::tprof!("csv outer");
            for _ in 0..3 {
                vprof::tprof!("csv inner");
            }
        });
        for (name, calls) in [("csv outer", "1"), ("csv inner", "3")] {
            let entry = profile.get(name).unwrap();
            let (total, own) =
                (entry.sum().to_string(), entry.self_time().unwrap().as_nanos().to_string());
            let found = &rows(&profile, name)[0];
            assert_eq!(
                cells(found, "kind count sum self unit"),
                ["time", calls, &total, &own, "ns"]
            );
        }
        assert!(lines_from(&profile, "CALL TREE")[3].ends_with("└ csv inner"));
    });
}
