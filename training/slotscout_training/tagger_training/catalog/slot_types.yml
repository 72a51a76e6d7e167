# Slot types and values, written by a language model (model-labelled); "#" is a random digit, "@@" a random letter.
date: [today, tomorrow, tmrw, tomorow, day after tomorrow, monday, tuesday, wednesday, thursday, friday,
  saturday, sunday, Mon, tues, weds, thurs, Fri, next monday, next Tuesday, next fri, this thursday,
  this Saturday, this coming wednesday, sunday next week, friday the 9th, monday the twenty second,
  Tue 14 May, sat june 8, "Wednesday, October 2", thursday 21st november, January 5, jan 17th, Feb 28,
  february fourteenth, march 3rd, Mar. 19, april first, apr 30, May 12th, may twenty sixth, june 21, July 4th,
  jul 16, august eleventh, aug 2, Sept 9, september 27th, oct 31, October twentieth, nov 6th, december 18,
  Dec 1st, 3 January, 22 feb, 7th March, 15th of april, 29 May, 1st June, 10 july, 23rd Aug, 8 september,
  26 oct, 11th November, 30 dec, "March 8, 2026", 12 August 2024, june 2nd 2027, 4 Feb 25, nov 13 2023,
  may ninth twenty twenty five, "1#/1#", "0#/2#", 3/14, 7/4/26, "11/2#/202#", "2#/03/202#", "1#.06.202#",
  05.11., "202#-04-1#", "202#-10-2#", "1#-09-202#", 06-Jan-2026, 2025/12/03, 17.2.26, 9-23, 2moro, 21 of july,
  oct the 5th]
time: [7am, 8 am, 9 AM, 10am, 11 a.m., noon, midday, midnight, 12 noon, 1pm, 2 pm, 3PM, 4 p.m., 5pm, 6 PM,
  7 pm, 8p, 9pm, 10 pm, 11pm, "6:15", "7:30", "8:45", "9:05", "10:20", "11:50", "12:30", "1:15 pm", "2:40pm",
  "3:30 PM", "4:10 p.m.", "5:45am", "6:30 am", "7:25 AM", "06:00", "08:3#", "13:00", "14:15", "15:4#",
  "17:30", "18:00", "19:45", "21:10", "23:59", 9.30, 10.15am, 4.45 pm, 18.20, 14h, 16h30, 0730, 1900 hrs,
  530pm, 8 30, 6 45 pm, seven, nine, eleven, 4, 6, 10, five o'clock, 2 o'clock, eight oclock, six thirty,
  ten fifteen, four forty five, nine oh five, seven am, three pm, eleven thirty pm, half past two,
  half past 8, half six, quarter past nine, quarter to five, ten to seven, twenty past four, 5 past 3, 7ish,
  6 in the morning, eight in the evening, 3 in the afternoon, 11 at night]
duration: [30 seconds, 45 secs, 90 sec, ten seconds, 1 minute, 2 minutes, 5 min, 7 mins, 10 minutes, 12min,
  15 minutes, 20 mins, 25 minutes, 40 minutes, 45m, 90 minutes, three minutes, five minutes, fifteen minutes,
  twenty five minutes, forty five mins, half an hour, 1 hour, one hour, 2 hours, 2h, 3 hrs, 4hrs, 6 hours,
  1.5 hours, two hours, eight hours, two and a half hours, 1 hour 20 minutes, 1h30, 2 hr 15 min, 24 hours,
  48 hrs, 72h, 1 day, 2 days, 3 days, 5 days, 10 days, 30 days, two days, four days, nine days,
  5 business days, three working days, 1 week, one week, 2 weeks, 3 wks, two weeks, six weeks, 1 month,
  2 months, 3 months, six months, 18 months, twelve months, 1 year, 2 yrs, five years, several days,
  several hours]
long_duration: [3 months, 6 months, 9 months, 12 months, 18 months, 24 months, 36 mo, 48 months, 60 months,
  six months, one year, 1 year, two years, 3 yrs, 5 years, ten years, 15 years, twenty five years]
frequency: [daily, weekly, monthly, quarterly, yearly, annually, biweekly, fortnightly, every day, every week,
  every month, every other day, every other week, every 2 weeks, every three months, twice a day,
  twice a week, once a month, once a week, 3 times a week, every monday, every friday, every weekday,
  every weekend, 2x a month, each morning]
time_of_day: [morning, afternoon, evening, early morning, late morning, mid morning, early afternoon,
  late afternoon, early evening, late evening, mid-afternoon]
time_range: [9-5, 8am-noon, 2-4pm, "10:00-12:00", 1 to 3 pm, nine to eleven, 6pm to 9pm, "14:00 - 16:30",
  "7-7:30", noon till 2, 8 to 10 am, three to five, 11am-1pm, "5:30-6:15", 10 until 4]
date_range: [june 3-7, march 10 to 14, 12-19 August, dec 22 - jan 2, monday to friday, fri-sun, 4/5 - 4/12,
  1st to 15th may, oct 8 through oct 11, tuesday till thursday, july first to july ninth, 20.09-27.09,
  feb 2nd thru 6th, wed to sat, 28 April to 3 May]
past_period: [yesterday, last week, last month, last year, last quarter, last weekend, last night,
  last friday, last tuesday, last summer, two days ago, 3 weeks ago, 6 months ago, earlier today,
  earlier this week, last december, 10 days ago]
future_period: [next week, this week, this weekend, next weekend, next month, this month, later this week,
  early next week, late next month, next quarter, next year, this summer, next spring, later this month,
  tonight]
day_of_week: [monday, tuesday, wednesday, thursday, friday, saturday, sunday, Mondays, tuesdays, wednesdays,
  thursdays, Fridays, saturdays, sundays, weekdays, weekends]
month: [january, February, march, April, may, June, july, August, september, October, november, December, jan,
  feb, aug, sept, oct, nov, dec]
year: ["201#", "202#", "200#", "199#", 2019, 2021, 2022, 2023, 2024, 2025, twenty twenty, twenty eighteen,
  two thousand nine, 2016, 1998]
decade: [50s, 60s, 70s, 80s, 90s, 2000s, 2010s, sixties, seventies, eighties, nineties, 1980s, 90's,
  early 2000s, late 70s]
season: [spring, summer, autumn, fall, winter, late summer, early spring, rainy season, dry season,
  off season]
holiday: [christmas, Christmas Eve, new year's eve, easter, thanksgiving, halloween, Diwali, eid, hanukkah,
  lunar new year, labor day, memorial day, good friday, boxing day, valentine's day, mothers day, passover,
  black friday]
date_of_birth: ["0#/1#/198#", "2#.07.197#", "199#-03-1#", march 4 1985, 12 June 1990, "jan 22nd, 1967",
  7/9/82, 3rd of may 2001, october ninth nineteen seventy two, 30 nov 1958, "1#-12-199#", Aug 15 1994,
  04 04 1979, feb 1 2003, 19th September 1949]
time_zone: [EST, pst, CET, UTC, gmt, IST, eastern time, pacific time, central time, mountain time, UTC+2,
  GMT-5, AEST, japan standard time, BST]
person_name: [Anna, james, Priya, mohammed, Chen, sofia, Liam, olga, Kwame, yuki, Diego, fatima, Tom, beth,
  Raj, ingrid, Noah, zoe, Mateo, aisha, Bill, grace, Will, hannah, Sven, mei, Tariq, jo, Maria Okafor,
  john whitcombe, Wei Ling Tan, Aarav Deshmukh, lucia ferrante, Pieter van Dalen, Siobhan O'Rourke,
  ahmed al-masri, Nguyen Thi Lan, kenji morishita, Emily Hartwell, carlos mendieta, Katarzyna Wrobel,
  jean-luc marchand, Min-jun Seo, tunde adebayo, Sarah K. Lindqvist, dmitri volkonsky, Ana Paula Teixeira,
  robert haines jr, Leila Farahani, mark ellery, Chloe Baptiste, oskar nyberg, Thandiwe Dube,
  jose luis ibarra, Rachel Goldfarb, mehmet aydogan, Mary Ann Pruitt, dave kowalczyk, Mr Patel, mrs. donnelly,
  Ms Ito, mr garcia, Björn Åkesson, Renée Dufresne, J. Whitaker, sam b, Nikos Vlahos, deshawn tillery,
  Hemi Parata, amy lou]
doctor_name: [Dr. Patel, dr nguyen, doctor Weiss, Dr Amara Obi, dr. lopez, Dr Kim, doctor hassan,
  Dr. Helen Marsh, dr o'neill, Dr Schreiber, dr. rao, doctor Ivanova, Dr. Tanaka, dr ben adler, Dr Costa]
relation: [mom, dad, mother, father, wife, husband, partner, son, daughter, sister, brother, grandma,
  grandfather, aunt, uncle, cousin, niece, nephew, girlfriend, boyfriend, best friend, roommate,
  mother in law, stepson, fiancee, mum, little brother, neighbor]
age: [4, 7, 12, 16, 18, 25, 34, 47, 58, 65, 72, five, nine, thirteen, twenty one, forty two, 3 years old,
  8 yrs old, 30 years old, sixty years old]
age_group: [kids, children, toddlers, teens, teenagers, adults, seniors, babies, young adults, preschoolers,
  over 60s, under 12s, tweens, older adults]
gender: [male, female, non-binary, Male, Female, nonbinary]
marital_status: [single, married, divorced, widowed, separated, engaged, unmarried, remarried]
nationality: [american, British, canadian, Indian, nigerian, German, brazilian, Filipino, mexican, Australian,
  south african, Ukrainian, turkish, Irish, kenyan, Polish]
language: [english, Spanish, french, German, mandarin, Japanese, arabic, Hindi, portuguese, Russian, korean,
  Italian, dutch, Swahili, tagalog, Vietnamese, polish, cantonese, brazilian portuguese, Urdu]
phone_number: ["555-01##", "(2##) 555-01##", "+1 4## 555 01##", "3##55501##", "7##.555.01##", "07700 900###",
  "+44 7700 900###", "020 7946 0###", "6## 555 01##", "+61 491 570 ###", "1-8##-555-01##",
  five five five oh one four two, "555 01##", "0113 496 0###", "+44163296####"]
email: ["anna.berg@example.com", "jsmith##@example.org", "priya_k@mail.example", "tom@example.net",
  "m.okafor@corp.example", "info@shop.example", "lee.wei###@example.com", "CARLOS.M@EXAMPLE.COM",
  "sam+bills@example.org", kate at example dot com, "d.novak@uni.example", "yuki-t@example.net",
  "office@example.org", ben dot hall at example dot net, "fatima19##@post.example"]
username: ["jdoe##", mike_t, "sunnyday###", k.larsen, xXshadowXx, pixelfox, anna-b, "user#####",
  "bookworm_##", tgarcia, NightOwl7, the_real_raj, admin_eu, coffee.cat, mchen2]
url: [example.com, www.example.org, "https://shop.example.com", portal.example.net/login, myblog.example,
  "http://example.com/help", app.example.io, example dot com, intranet.corp.example, docs.example.org/start,
  bakery.example, store.example.net/cart, mail.example.com, "https://example.org/p/####", news.example]
city: [London, paris, New York, new york city, NYC, los angeles, LA, Chicago, houston, San Francisco, seattle,
  Boston, miami, Denver, atlanta, salt lake city, St. Louis, new orleans, Las Vegas, philly, Portland, austin,
  Toronto, vancouver, Montréal, mexico city, Bogotá, lima, São Paulo, rio de janeiro, Buenos Aires, madrid,
  Barcelona, lisbon, Rome, milan, Berlin, munich, Vienna, zurich, Amsterdam, brussels, Copenhagen, oslo,
  Krakow, prague, Athens, istanbul, Dublin, manchester, Leeds, glasgow, Milton Keynes, newcastle upon tyne,
  Cairo, lagos, Nairobi, cape town, Dubai, tel aviv, Mumbai, new delhi, Bengaluru, karachi, Bangkok,
  kuala lumpur, Ho Chi Minh City, hong kong, Shanghai, seoul, Tokyo, osaka, Sydney, perth, Auckland, boise,
  Ann Arbor, fort worth, Reading, tulsa]
country: [France, germany, Spain, italy, Japan, china, India, brazil, Mexico, canada, Australia, new zealand,
  South Africa, kenya, Egypt, turkey, Greece, portugal, Thailand, vietnam, South Korea, ireland, Poland,
  sweden, Costa Rica, saudi arabia, USA, peru, Morocco, sri lanka]
state: [California, texas, Florida, ohio, New Jersey, north carolina, Oregon, arizona, TX, CA, Ontario,
  british columbia, Queensland, bavaria, Kerala, new south wales, Michigan, vermont]
neighborhood: [soho, Brooklyn Heights, camden, Kreuzberg, shibuya, chinatown, Notting Hill, midtown,
  Le Marais, capitol hill, Bandra, little italy, Shoreditch, west end, Lincoln Park, harlem]
address: [12 Oak Street, "4# maple ave", "1## Main St", "22# Birch Road", 7 rue des Lilas, "Lindenstraße 1#",
  "9## W 5th Ave", "3### Sunset Ridge Blvd", "flat 2, 18 Mill Lane", "apt 4B 2## Pine St", "5# high street",
  "1### N. Harbor Dr", 88 Queens Rd, "Calle Olmos 2#", "Via Verdi 1#", "6## elm st apt 1#", "PO Box 4###",
  "1# Station Road, Leeds", "7## Cedar Ct, Austin TX", "unit 5, 3# George St", forty two willow way,
  nineteen park lane, "2## 3rd street", "8# Rosewood Crescent", 15 church close, "4### Lakeview Terrace",
  "Kerkstraat 6#", "10# MG Road", "3# Victoria Parade", "1## Broadway suite 3##", 27 acacia gardens,
  9 Kings Mews, "5## County Road 1#", 61 Orchard Pl, "2### East Walnut Street", "Rua das Flores 2##",
  14a Bridge St, "3## river rd", "7# Hillcrest Drive", 1 Market Square, "8## S Grand Ave, Springfield",
  16 fern grove, "Storgatan 4#", "2# Rue Pasteur, Lyon", "4## Juniper Loop", 33 canal wharf, "6### highway 9",
  five hundred west oak avenue, "1#-1# Albion Way", 72 Beacon Hill Rd NE, "Block 4, 2# Garden Estate",
  "9# spring st", 11 The Green, "2## Foxglove Cir", 58 north end road, "3/4# Beach Rd",
  "1### Mission Creek Pkwy", 20 Abbey Walk, "4# Chestnut Row", 77 harbour view]
street_name: [main street, Oak Avenue, 5th ave, Station Road, elm st, Kingsway, mill lane, Harbor Boulevard,
  route 9, Church Street, west 42nd, Park Drive, high street, Riverside Rd, I-95]
airport: [JFK, heathrow, LAX, O'Hare, gatwick, Schiphol, CDG, changi, Narita, sfo, Newark airport,
  dubai international, Frankfurt Airport, laguardia, ATL, Pearson]
station: [King's Cross, penn station, Gare du Nord, paddington, Union Station, grand central, Waterloo,
  berlin hbf, Roma Termini, euston, Manchester Piccadilly, shinjuku station, Atocha, clapham junction,
  South Station]
landmark: [Central Park, times square, Big Ben, tower bridge, Golden Gate Park, niagara falls, Disneyland,
  buckingham palace, Machu Picchu, pike place market, Sagrada Familia, table mountain, Stonehenge,
  bondi beach, Mount Fuji, lake tahoe]
place_type: [pharmacy, gas station, supermarket, library, post office, hospital, coffee shop, park, gym, bank,
  shopping mall, museum, car wash, bakery, playground, hardware store, train station, laundromat]
room: [kitchen, living room, bedroom, bathroom, garage, hallway, basement, attic, dining room, master bedroom,
  kids room, guest room, study, nursery, lounge, upstairs bathroom, porch, utility room]
meeting_room: [room 4B, conference room A, Boardroom 2, "room 2##", meeting room 3, Orion room, huddle 5,
  training room B, Hall C, Maple Room, "lab 1#", studio 2, conf rm 7, east boardroom, "suite 3##"]
floor: [ground floor, first floor, 2nd floor, third floor, 4th floor, top floor, 10th floor, fifth floor,
  lower level, mezzanine, 12th fl, upper deck]
direction: [north, south, east, west, northbound, southbound, eastbound, westbound, northeast, south west]
relative_position: [front, back, middle, left, right, rear, far left, far right, front left, back right,
  center, very back]
distance: [5 miles, 10 km, 2 mi, 500 meters, half a mile, three kilometers, 1 mile, 20 miles, 15km, 800m,
  ten miles, 3.5 km, 50 kilometres, two blocks, 26.2 miles]
delivery_location: [front door, back porch, garage, reception, mailroom, side gate, parcel locker, front desk,
  lobby, garden shed, loading dock, concierge desk, back door, leasing office, doorstep]
amount_of_money: ["$5", "$12", "$20", "$49.99", "$75", "$100", "$250", "$1,200", "$3000", "$15k", "$2#.##",
  "$1##", "$4,###.##", 50$, 300 $, "£10", "£35.50", "£2##", "£1,500", "£8k", "€15", "€99", "€4##", "25€",
  "1.200 €", "19,90 €", "¥5000", "₹2,500", rs 800, R$ 150, 10 dollars, 25 dollars, 60 bucks, "2## dollars",
  1500 dollars, five dollars, twenty bucks, fifty dollars, one hundred dollars, two hundred and fifty dollars,
  three thousand dollars, nine ninety nine, twelve dollars and fifty cents, 40 pounds, twenty quid,
  eighty pounds, 30 euros, five hundred euros, "7## euro", 120 EUR, USD 450, 85 usd, GBP 60, 200 CAD, CHF 90,
  1000 rupees, 400 pesos, 2000 yen, 350 kr, two grand, 5k, 99 cents, 500, "1##.##", 75, "2,000"]
large_amount_of_money: ["$45,000", 60k, "$85k", "£32,000", "€55.000", 120000, "$250,000", 400k,
  half a million, "$1.2 million", ninety thousand dollars, "£275k", 70 thousand, 12 lakh, 38000 euros,
  "$650K"]
currency: [dollars, euros, pounds, yen, USD, eur, GBP, swiss francs, rupees, mexican pesos, canadian dollars,
  yuan, AUD, dirhams, baht, zloty]
percentage: [5%, 10%, 15 %, 20 percent, 25%, 50%, 75 percent, 3.5%, ten percent, forty percent, 80%,
  2 per cent, 12.5%, thirty five percent, 6 pct]
quantity: [2, 3, 4, 5, 6, 8, 10, 12, 20, 25, 50, 100, two, three, four, five, six, seven, ten, twelve,
  fifteen, twenty four, half a dozen, two dozen]
party_size: [2, 3, 4, 5, 6, 7, 8, 10, 12, 14, two, three, four, five, six, seven, eight, nine, eleven, twenty]
ordinal: [first, second, third, fourth, fifth, sixth, last, 1st, 2nd, 3rd, 4th, 7th, tenth, second to last,
  final]
rating: [5 stars, 4 stars, three stars, 1 star, two stars, 4.5 stars, five stars, 8/10, 9 out of 10,
  3 out of 5, four and a half stars, 7/10, ten out of ten, 2/5, "4*"]
weight: [2 kg, 5 lbs, 500g, 10 kilos, 23kg, 50 pounds, 12 oz, three kilograms, 1.5 kg, 70 kg, 165 lbs,
  half a kilo, eight pounds, 32 kilos, 11 stone]
length: [30 cm, 2 meters, 6 feet, 48 inches, 120cm, 5 ft, 1.8 m, ten feet, 900 mm, "72\"", three metres,
  18 in, "4'6\"", 2.5m, sixty inches]
area: [500 sq ft, 80 m2, 1200 square feet, 45 sqm, two thousand square feet, 100 square meters, 750 sqft,
  half an acre, 3 acres, 60 m², "1,800 sq. ft.", 30 square metres, 2 hectares, 950 sf, ninety sqm]
measure: [2 cups, 1 tbsp, 200 grams, half a cup, 3 teaspoons, 500 ml, 1 liter, two tablespoons, 8 oz, 1/4 cup,
  one pound, 250g, 1.5 l, three ounces, 2 pints]
temperature: [68, 72 degrees, "20°C", 21 degrees, 65F, eighteen degrees, seventy, 19.5, 22 celsius,
  75 fahrenheit, 16 C, seventy two degrees, "24°", 60 deg, 23]
unit: [grams, ounces, cups, liters, miles, kilometers, inches, centimeters, kg, lbs, celsius, fahrenheit, ml,
  feet, gallons]
data_size: [500MB, 1 GB, 2gb, 5 gigs, 10GB, 20 gb, 50 gigabytes, 128GB, 256 gb, 1TB, 2 terabytes, ten gigs,
  100 GB, 750 megabytes, one gig]
internet_speed: [10 mbps, 50Mbps, 100 meg, 300 mbps, 1 Gbps, 500 megabits, 25 Mb/s, 2 mbps, 900mb,
  seventy meg, 150 Mbit, 1.5 mbps, two hundred mbps, 35 megs, 0.8 Mbps]
mileage: ["12,000 miles", 45k miles, 80000 km, 100k, 60 thousand miles, "150,000 km", "3#### miles",
  ninety thousand miles, 7500 mi, "2#### kilometers", 5000 miles, 120k km, thirty thousand km, 68k,
  "9### miles"]
meter_reading: ["#####", "0####", "######", "####.#", "##### kwh", "#### m3", "## ###",
  four five two one nine, "00####", "##,###", "#### units", "#####.##", "1####", oh three seven seven two,
  "####kWh"]
order_number: ["########", "ORD-######", "###-#######-#######", "@@######", "W#########", "SO#####",
  "1000#####", "####-####", "ord####", "@@@@-#####", "PO-####-##", "#####", four four seven one nine,
  "E##@@####", "## ## ## ##"]
tracking_number: ["1Z@@#############", "@@#########GB", "9400 #### #### ####", "############", "JD##########",
  "TRK-########", "@@@@#########", "7### #### ####", "TBA#########", "3S@@#######", "##########",
  "LX#########CN", "pkg######", "H##@@######", "00340#########"]
account_number: ["########", "##########", "####-####-##", "ACC######", "### ### ###", "@@-#######",
  "00######", "##-######-#", "A########", "#### #### ##", eight two two one five six, "############",
  "7#####", "###.###.##", "acct-#####"]
policy_number: ["POL-######", "@@#######", "P########", "HO-###-####", "##-@@-#####", "#########",
  "AUT#######", "@@@@/######", "LF ######", "pol#####", "####-####-@@", "MP######/##", "H##-######",
  "TRV-#####", "## ### ###"]
claim_number: ["CLM-######", "C########", "##-#####", "CL/####/##", "@@####@@", "########", "clm#####",
  "202#-######", "CN ######", "###-@@-###", "K#######", "WC-#####", "00#####", "MC####-#", "R##-####"]
ticket_id: ["INC#######", "TKT-#####", "######", "REQ####", "CS-####", "SR #######", "@@@@-###", "HD#####",
  "#####", "case-#####", "RITM######", "T####", "00######", "SUP-####", "IT-#####"]
booking_reference: ["@@@@@@", "@@#@@#", "#@@##@", "BK######", "RES-#####", "########", "@@@@###", "H#######",
  "####.###.###", "X@@##Q", "CNF####", "@@-####-@@", b k seven four two, "R##@@#", "@@ ####"]
invoice_number: ["INV-#####", "202#/####", "inv####", "######", "F-##-####", "IN########", "@@/###/##",
  "INV-202#-###", "B#######", "00####", "SI-####", "####-@@", "R######", "##-######", "INV ####"]
transaction_id: ["TXN########", "tx_@@##@@##", "############", "#@@#####@@", "T-######", "PAY-@@####",
  "ch_#@@#@@##", "####-####-####", "UTR#########", "REF######", "@@@@########", "trx####", "P#########",
  "##@@##@@##", "FT#####@@"]
customer_id: ["C######", "CUST-####", "#######", "@@#####", "K-######", "cid#####", "### ####", "CU##-####",
  "10######", "####@@", "CN######", "#####-#", "U########", "00#####", "B##-###"]
membership_number: ["M#######", "#########", "MEM-#####", "@@ ######", "#### #### ####", "FF#######",
  "GLD#####", "######", "##-####-##", "@@@@######", "L########", "mb####", "600#######", "V-#####",
  "### ### ##"]
employee_id: ["E#####", "EMP-####", "######", "@@####", "emp###", "00####", "W#######", "##-####", "S#####",
  "ID####", "HR-#####", "#####", "T##@@#", "P-######", "9####"]
student_id: ["S#######", "########", "STU-#####", "202#####", "@@######", "u#######", "A########", "##-#####",
  "st####", "N########", "###-###-###", "K######", "B00######", "#######", "G####@@"]
patient_id: ["MRN######", "#######", "P-#####", "### ### ####", "PT######", "@@#####", "H#######", "mrn ####",
  "##-##-##", "00######", "PAT####", "U######", "####/##", "N#####@@", "#########"]
prescription_number: ["RX#######", "#######", "rx-#####", "######-##", "RX ### ###", "@@######", "0######",
  "R#####", "####-#####", "rx####", "P#######", "#########", "##-######", "E@@####", "6######-#####"]
application_number: ["APP-######", "A#########", "202#-@@-####", "########", "@@@@##########", "GWF#######",
  "ap#####", "##/#####/@@", "N-######", "####-####-####", "REF/#####", "V#######", "LN######", "##@@####",
  "F###-###"]
case_number: ["##-CV-####", "202#-CR-#####", "@@##@@###", "C-######", "##/####", "FL-####-##", "#######",
  "CV######", "#:##-cv-#####", "SC ####", "D-###-##", "TR#####", "##@@#####", "PR-##-###", "K####/##"]
serial_number: ["SN########", "@@##@@####", "C02@@###@@", "####-####-####", "S/N-######", "@@@@#######",
  "###############", "R##@@###", "5CD###@@@@", "#@@##-#####", "X########", "sn####@@", "@@-######-#",
  "##########", "F#@@#@@##"]
product_code: ["SKU-#####", "######", "B0@@##@@##", "@@-####", "###.###.##", "sku####", "@@@@###-@@",
  "#############", "ART#####", "P####-XL", "##-###", "M####", "@@###", "####/###", "ITM######"]
promo_code: [SAVE10, WELCOME20, freeship, "SUMMER##", "@@@@##", NEW15, "BF202#", HALFOFF, "vip-@@##",
  SPRING-SALE, TAKE5, student10, "@@@@-@@@@", FIRSTORDER, hello25]
verification_code: ["######", "####", "### ###", "###-###", "# # # #", "@@####", "G-######", "########",
  four eight one five, "## ## ##", "#####", nine two zero zero six one, "#@@#@@", "# # # # # #", "0#####"]
card_last_digits: ["####", "0###", "# # # #", "x####", "****####", "## ##", four two one seven,
  nine oh three three, "xxxx####", "*####", "1###", double five two eight]
iban: ["DE## #### #### #### #### ##", "GB##@@@@##############", "FR## #### #### #### ####",
  "NL##@@@@##########", "ES## #### #### ####", "IT##X##########", "BE## #### #### ####",
  "CH## #### #### ####", "AT##################", "PL## #### #### ####", "IE##@@@@########",
  "PT50 #### #### ####"]
tax_id: ["9##-##-####", "##-#######", "GB#########", "DE#########", "##########", "@@@@@####@@",
  "### ### ###", "QQ######C", "##.###.###/####", "T########", "###########", "FR## #########"]
passport_number: ["#########", "@@#######", "P########", "X#######", "C#@@##@@#", "##@@#####", "N ########",
  "E########", "K######", "G##-#####", "PA#######", "5########"]
postal_code: ["#####", "9####", "0####", "#####-####", "SW# #@@", "M# #@@", "LS1# #@@", "EC1A #@@", "K1A #B#",
  "#### @@", "####", "560 0##", "###-####", nine oh two one four, "b## #@@"]
license_plate: ["@@## @@@@", "@@@@-####", "#@@@@###", "@@@@ ###", "B-@@ ####", "@@-###-@@", "@@##@@@@",
  "### @@@@", "KA ## @@ ####", "##-@@-##", "@@@@####", "#### @@@@"]
flight_number: ["BA###", "UA ####", "dl###", "LH ###", "AA####", "EK##", "QF#", "af####", "FR ####", "U2####",
  "KL###", "sq ##", "TK####", "WN ###", "AC###"]
route_number: [4, 12, 38, 101, 7A, X5, N29, M15, 66, twenty two, B46, nine, 540, 14X, C3]
seat_number: [12A, 3c, 27F, 14 D, 1A, 33K, 18b, 9E, 22C, 41H, 6 f, twelve b, 30A, 15D, 8C]
room_number: ["1##", "2##", "3##", "4##", "12##", "7##", "B1#", two oh five, "20##", "5##A", three fourteen,
  "9##", "1#", "6##", "A-2##"]
error_code: [404, 500, "E##", "0x800#####", "ERR-###", 403, "E-1##", "F2#", 502, "P0###",
  ERR_CONNECTION_RESET, "NW-#-#", "CE-#####-#", 401, "U####", "-50"]
version_number: [2.1, v3.4.1, 10.2, "17.#", "1.0.#", v5, 2024.2, 11, "4.#.#", 8.1 beta, 22H2, v0.9, 6.0,
  three point two, 12.5.1]
ip_address: ["192.168.1.##", "10.0.#.##", "172.16.#.1##", "192.0.2.##", "198.51.100.##", "203.0.113.#",
  "10.1#.#.#", 192.168.0.1, "2001:db8::##", "10.20.30.4#", "192.168.##.2", "172.20.0.##"]
company_name: [Google, microsoft, Amazon, apple, IBM, siemens, Deloitte, walmart, Tesla, unilever, Accenture,
  toyota, Nestlé, pfizer, Boeing, shell, Oracle, intel, General Electric, procter & gamble, Johnson & Johnson,
  infosys, Airbus, nvidia, Coca-Cola, 3M, KPMG, sony, Maersk, bosch, Acme Corp, brightwell ltd,
  Northgate Logistics, blue heron consulting, Kessler GmbH, Harlow & Sons, pinecrest holdings, Vantor Inc.,
  redfern media, Okafor Trading Co, Summit Ridge LLC, greenleaf foods, Tri-County Electric, nordvik as,
  Lumina Labs, baxter plumbing, Ironbark Pty Ltd, silverline tech, Delgado Brothers, quickfix services,
  Meridian Health Group, atlas freight, Copperfield Partners, zenbyte, Ashby Motors, oak & ivy design,
  Fairwater plc, sunpeak solar, Marchetti SpA, city wide cleaning, BrightPath, hollis engineering]
store_name: [Target, walmart, Costco, tesco, IKEA, best buy, Aldi, home depot, Whole Foods, trader joe's,
  Sainsbury's, lidl, Walgreens, CVS, Macy's, carrefour, Boots, 7-eleven, Kroger, john lewis]
brand: [Nike, adidas, Levi's, zara, Uniqlo, puma, North Face, patagonia, Gucci, H&M, new balance,
  Ralph Lauren, under armour, Calvin Klein, mango, Columbia, tommy hilfiger, Reebok]
electronics_brand: [Samsung, lg, Sony, bosch, Whirlpool, philips, Panasonic, miele, GE, haier, Electrolux,
  siemens, Toshiba, hisense, Beko]
product: [coffee maker, desk lamp, yoga mat, backpack, water bottle, phone case, air fryer, bluetooth speaker,
  frying pan, baby stroller, electric toothbrush, tent, suitcase, hair dryer, usb c cable, gaming mouse,
  picture frame, cordless drill, bath towel set, lego set, wall clock, blender, duvet cover, bike helmet,
  scented candle, power bank, garden hose, chess board, kettle, sleeping bag]
clothing_item: [t-shirt, dress, jacket, hoodie, sweater, skirt, coat, blouse, polo shirt, cardigan, raincoat,
  maxi dress, blazer, scarf, tank top, swimsuit, puffer vest, jumpsuit]
furniture: [sofa, dining table, bookshelf, wardrobe, bed frame, desk, coffee table, office chair, dresser,
  tv stand, nightstand, recliner, bunk bed, bar stool, sideboard, corner couch]
appliance: [washing machine, dishwasher, fridge, oven, dryer, microwave, freezer, water heater,
  air conditioner, boiler, stove, range hood, tumble dryer, vacuum cleaner, dehumidifier, heat pump]
device: [laptop, phone, tablet, desktop, printer, monitor, smart tv, router, headset, smartwatch, webcam,
  docking station, work phone, keyboard, scanner, pc]
device_model: [iPhone 15, iphone 13 pro max, Galaxy S24, pixel 8, iPad Air, samsung a54, OnePlus 12,
  moto g power, iPhone SE, redmi note 13, Galaxy Z Flip, ipad mini, Xperia 5, nokia g42, Galaxy Tab S9,
  pixel 7a]
smart_device: [lights, lamp, ceiling fan, tv, heater, smart plug, speaker, air purifier, humidifier,
  led strip, night light, radio, security camera, sprinklers, robot vacuum, ac]
color: [red, blue, green, black, white, yellow, purple, pink, orange, grey, brown, navy, beige, teal,
  light blue, dark green, burgundy, rose gold, off-white, charcoal gray, silver, olive, mint green, cream]
size: [small, medium, large, extra large, XS, S, M, L, XL, xxl, 2XL, petite, x-small, med, 3xl]
numeric_size: [6, 8, 10, 12, 9.5, 42, 38, UK 7, EU 40, us 11, 32x34, ten and a half, 7 wide, 34W, fourteen]
portion_size: [small, medium, large, regular, extra large, mini, jumbo, kids size, double, lg, big,
  family size]
material: [cotton, leather, wool, linen, oak, stainless steel, glass, bamboo, velvet, plastic, silk,
  solid wood, faux leather, marble, aluminum, rattan]
pattern: [striped, floral, plaid, polka dot, plain, checked, leopard print, camo, paisley, tie dye,
  herringbone, geometric, pinstripe, gingham, houndstooth]
style: [modern, vintage, minimalist, classic, rustic, boho, casual, formal, industrial, scandinavian, retro,
  mid-century, elegant, traditional, art deco]
item_condition: [new, used, refurbished, like new, second hand, open box, brand new, pre-owned, lightly used,
  reconditioned, nearly new]
product_category: [electronics, toys, home and garden, kitchenware, sportswear, books, baby products,
  office supplies, jewelry, shoes, bedding, power tools, pet supplies, menswear, outdoor gear, groceries]
defect: [cracked, scratched, dented, torn, stained, broken, chipped, bent, leaking, missing parts,
  water damaged, crushed, moldy, discolored, falling apart]
price_range: [cheap, affordable, budget, mid-range, expensive, luxury, moderately priced, inexpensive,
  high end, low cost, upscale, reasonably priced, premium, not too pricey]
sort_order: [lowest price, highest rated, newest first, oldest first, price low to high, price high to low,
  most popular, best match, a to z, relevance, most recent, top reviews, ascending, descending, nearest first]
urgency: [urgent, high, low, medium, critical, normal, very high, P1, p2, top, minor, routine]
status: [pending, open, closed, completed, cancelled, in progress, approved, rejected, on hold, overdue,
  active, expired, processing, under review, resolved]
power_state: [on, off, ON, OFF, back on, back off]
level: [low, medium, high, max, minimum, maximum, half, full, level 3, level two, lowest, highest, very low]
adjustment: [up, down, higher, lower, way up, way down]
payment_method: [credit card, debit card, cash, paypal, Apple Pay, google pay, bank transfer, visa,
  Mastercard, amex, gift card, direct debit, check, klarna, venmo, UPI, store credit]
shipping_method: [standard, express, overnight, next day, same day, economy, priority, two-day, ground,
  first class, tracked 48, expedited, air freight, signed for]
carrier: [UPS, fedex, DHL, usps, Royal Mail, dpd, Evri, canada post, GLS, australia post, PostNL, purolator,
  TNT, yodel, Blue Dart]
package_type: [envelope, small box, large box, pallet, padded mailer, tube, crate, flat rate box,
  large letter, carton, poly bag, jiffy bag]
contact_method: [email, phone, text, sms, whatsapp, post, live chat, text message, e-mail, video call,
  push notification, mail, telegram]
account_type: [checking, savings, current, joint, business, money market, high yield savings, student,
  retirement, brokerage, ISA, roth ira, chequing, fixed deposit, everyday]
card_type: [debit, credit, prepaid, virtual, visa, mastercard, amex, business credit, travel, platinum,
  cashback, secured]
bank_name: [Chase, wells fargo, HSBC, barclays, Bank of America, santander, Citi, ING, Revolut, monzo,
  Deutsche Bank, td bank, Capital One, natwest, HDFC, BNP Paribas]
loan_type: [personal loan, mortgage, car loan, student loan, home equity loan, business loan, payday loan,
  line of credit, bridging loan, fixed rate mortgage, debt consolidation loan, FHA loan, microloan,
  construction loan, reverse mortgage]
bill_type: [electricity, water, gas, internet, phone, cable, credit card, council tax, medical, heating,
  mobile, sewer, trash, power, broadband]
expense_category: [groceries, dining out, travel, fuel, entertainment, rent, utilities, clothes,
  subscriptions, childcare, healthcare, gifts, transport, coffee, office supplies, takeaways]
fee_type: [late fee, overdraft fee, annual fee, service charge, foreign transaction fee, cancellation fee,
  atm fee, maintenance fee, activation fee, admin charge, restocking fee, early termination fee, booking fee,
  convenience fee, processing fee]
stock_symbol: [AAPL, TSLA, msft, NVDA, amzn, GOOG, SPY, voo, META, QQQ, BRK.B, nflx, JPM, KO, vti]
cryptocurrency: [bitcoin, BTC, ethereum, eth, Solana, dogecoin, USDT, litecoin, XRP, cardano, usdc, polkadot,
  Monero, avax, bitcoin cash]
asset_class: [stocks, bonds, index funds, etfs, gold, real estate, mutual funds, treasury bills, commodities,
  emerging markets, options, small caps, REITs, corporate bonds, money market funds]
risk_level: [conservative, moderate, aggressive, low risk, high risk, balanced, cautious, medium risk,
  very aggressive, defensive]
tax_form: [W-2, 1099, 1040, w9, P60, p45, schedule C, 1099-NEC, W-4, SA100, T4, 1098-T, K-1, P11D, 941]
insurance_type: [car, home, life, health, travel, pet, renters, dental, auto, motorcycle, disability,
  liability, contents, flood, term life, landlord]
coverage_level: [comprehensive, third party, full, basic, liability only, collision,
  third party fire and theft, fully comp, standard, extended, catastrophic, minimum]
incident_type: [theft, fire, flood, burglary, car accident, break-in, hail storm, water leak, collision,
  hit and run, burst pipe, lightning strike, robbery, fender bender, power surge]
insurer: [Aetna, blue cross, Cigna, geico, State Farm, allianz, AXA, bupa, United Healthcare, humana, Aviva,
  progressive, Kaiser, medicare, Allstate]
plan_name: [basic, premium, Pro, family, Unlimited Plus, starter, Gold, enterprise, standard, Essentials,
  student, lite, Business Max, pay as you go, Flex 20, ultimate, duo, Platinum]
add_on: [international calling, extra storage, sports pack, device protection, roaming pass, movie bundle,
  hotspot data, caller id, kids pack, ad-free option, 4k upgrade, static ip, cloud dvr, priority support,
  extra screen]
mobile_operator: [Verizon, at&t, T-Mobile, vodafone, EE, o2, Orange, telstra, Rogers, airtel, Jio,
  mint mobile, Three, movistar, giffgaff]
streaming_service: [Netflix, hulu, Disney+, prime video, HBO Max, youtube, Apple TV, peacock, Paramount Plus,
  iplayer, Crunchyroll, tubi, Twitch, mubi, disney plus]
tv_channel: [BBC One, cnn, ESPN, fox, Discovery, channel 4, HBO, nickelodeon, Sky Sports, national geographic,
  ITV2, food network, MTV, pbs, Cartoon Network, "channel 2##"]
tv_show: [Breaking Bad, friends, The Office, stranger things, Game of Thrones, the crown, Ted Lasso, bluey,
  Doctor Who, grey's anatomy, Succession, squid game, The Bear, better call saul, Top Gear,
  only murders in the building, Jeopardy, love island]
video_quality: [HD, 4k, 1080p, 720p, SD, ultra hd, full hd, HDR, 480p, 8K, high definition, dolby vision]
software: [Excel, outlook, Slack, zoom, Photoshop, chrome, Teams, salesforce, Jira, word, AutoCAD, quickbooks,
  SAP, dropbox, VS Code, google drive, Figma, power bi, Acrobat Reader, notion, Firefox, sharepoint]
operating_system: [windows 11, Windows 10, macOS, ubuntu, iOS, android, linux, chrome os, mac os sonoma,
  win10, iOS 17, android 14, Debian, windows server, ipados]
feature_name: [dark mode, two factor authentication, auto save, notifications, location sharing, offline mode,
  autoplay, spell check, parental controls, single sign on, read receipts, cloud sync, auto renew,
  screen sharing, face id, bluetooth, subtitles, call forwarding]
file_name: [report.pdf, budget_2025.xlsx, notes.txt, "IMG_####.jpg", Q3 summary.docx, slides-final.pptx,
  data.csv, backup.zip, contract_v2.pdf, logo.png, resume.doc, config.yaml, "scan###.pdf", demo.mp4,
  minutes march.docx]
file_format: [pdf, CSV, excel, docx, png, JPEG, json, xml, plain text, html, zip, xlsx, svg, markdown, rtf]
folder_name: [inbox, archive, Receipts, spam, drafts, Projects, downloads, shared docs, Clients 2025, trash,
  personal, To Review, invoices, old stuff, Team Photos]
access_level: [admin, read only, editor, viewer, owner, write, guest, full, contributor, read-write,
  moderator, superuser, commenter]
environment: [production, staging, dev, prod, test, QA, sandbox, uat, preprod, development, demo, canary]
host_name: ["web-0#", "db-prod-#", "app##", srv-files, "LAPTOP-@@##", "node-#", "mail0#", "build-agent-##",
  "cache-eu-#", "vm####", gateway2, "api-west-#", nas01, "worker##", "DESKTOP-#@@#"]
social_network: [instagram, Facebook, tiktok, LinkedIn, twitter, Snapchat, pinterest, Reddit, threads, insta,
  fb, Mastodon, discord, bluesky, WeChat]
job_title: [software engineer, nurse, project manager, accountant, teacher, data analyst, truck driver,
  sales associate, graphic designer, chef, warehouse operative, receptionist, senior product manager,
  customer service rep, lab technician, barista, marketing director, social worker, devops engineer, cashier,
  paralegal, head of finance]
department: [sales, HR, finance, marketing, billing, IT, legal, customer service, engineering, payroll,
  procurement, accounts payable, technical support, operations, R&D, compliance, facilities]
employment_type: [full time, part-time, contract, temporary, freelance, permanent, seasonal, casual,
  full-time, part time, fixed term, zero hours]
work_mode: [remote, hybrid, on-site, in person, fully remote, online, in office, virtual, face to face,
  onsite]
seniority: [junior, senior, entry level, mid-level, lead, graduate, principal, executive, trainee, associate,
  staff level, sr]
skill: [python, project management, SQL, bookkeeping, welding, public speaking, machine learning, copywriting,
  first aid, forklift driving, java, data entry, SEO, negotiation, video editing, carpentry]
industry: [healthcare, finance, retail, construction, education, hospitality, tech, manufacturing, logistics,
  oil and gas, media, pharma, agriculture, aerospace, renewable energy]
leave_type: [sick leave, annual leave, vacation, PTO, maternity leave, paternity leave, unpaid leave,
  bereavement leave, parental leave, study leave, personal leave, comp time, jury duty leave, carers leave,
  sabbatical]
benefit: [401k, dental plan, pension, health plan, gym allowance, commuter benefit, stock options,
  tuition reimbursement, vision plan, HSA, childcare vouchers, cycle to work scheme, meal allowance,
  company car, wellness stipend]
shift: [night shift, day shift, early shift, late shift, morning shift, evening shift, graveyard shift,
  weekend shift, closing shift, opening shift, second shift, swing shift]
project_name: [Apollo, website redesign, Project Falcon, q4 launch, data migration, Phoenix, mobile app v2,
  office move, Blue Sky, crm rollout, brand refresh, Atlas, holiday campaign, onboarding revamp, North Star]
document_type: [passport, birth certificate, driver's license, bank statement, pay slip, utility bill,
  id card, marriage certificate, proof of address, tax return, residence permit, social security card,
  lease agreement, diploma, reference letter, medical certificate]
subject: [math, biology, history, chemistry, physics, english literature, computer science, economics,
  psychology, algebra, geography, art history, statistics, philosophy, mechanical engineering, nursing,
  organic chemistry, business administration]
course_code: [CS101, "MATH 2##", bio 110, "ENG-2##", "PSY1##", econ 301, "HIST 1##", "CHEM2##", phys 150,
  "STAT 4##", "LAW10#", "MBA 6##", art 105, "NUR-3##", "comp####"]
degree: [bachelor's, masters, PhD, MBA, associate degree, BSc, diploma, MA, doctorate, foundation degree,
  postgraduate certificate, master of science, BEng, LLM, bachelor of arts]
school_name: [Harvard, oxford, MIT, UCLA, Lincoln High School, university of toronto,
  Riverside Community College, st mary's academy, NYU, imperial college, Ohio State, ETH Zurich,
  oakwood elementary, Monash, IIT Delhi, westfield primary]
grade_level: [kindergarten, first grade, 3rd grade, 5th grade, grade 8, year 7, year 11, tenth grade,
  sixth form, pre-k, freshman year, senior year, middle school, grade 12, reception]
semester: [fall semester, spring term, summer session, fall 2026, spring 2027, winter quarter, semester 2,
  autumn term, term 3, first semester, michaelmas term, second trimester]
exam_name: [SAT, IELTS, toefl, GRE, gmat, ACT, LSAT, mcat, GCSE maths, bar exam, CPA exam,
  driving theory test, NCLEX, PMP, JLPT N3]
skill_level: [beginner, intermediate, advanced, easy, hard, expert, novice, basic, upper intermediate,
  introductory, challenging, pro level]
permit_type: [building permit, parking permit, business license, fishing license, work permit, liquor license,
  dog license, street vendor permit, burn permit, demolition permit, event permit, hunting licence,
  skip permit, food handler permit, learner's permit]
visa_type: [tourist, student, work, transit, business, H-1B, schengen, spouse, working holiday, F-1,
  digital nomad, skilled worker, B1/B2, family, multiple entry]
welfare_program: [unemployment benefit, child benefit, food stamps, housing benefit, disability allowance,
  universal credit, SNAP, medicaid, state pension, carer's allowance, WIC, rent assistance,
  jobseekers allowance, SSI, winter fuel payment]
street_problem: [pothole, broken streetlight, fallen tree, blocked drain, abandoned car, water main break,
  dead animal, damaged sign, overflowing bin, cracked sidewalk, faulty traffic light, missing manhole cover,
  dumped mattress, loose paving stone, downed power line]
waste_type: [recycling, garden waste, glass, cardboard, food waste, electronics, batteries, bulky waste,
  paint, plastics, general waste, scrap metal, used oil, textiles, compost]
utility_type: [electricity, gas, water, electric, power, natural gas, hot water, heating, district heating]
legal_matter: [divorce, child custody, eviction, personal injury, wrongful dismissal, immigration, bankruptcy,
  probate, DUI, small claims, medical malpractice, copyright infringement, breach of contract, discrimination,
  debt collection, defamation]
legal_document: [will, power of attorney, NDA, lease, prenup, employment contract, cease and desist letter,
  living trust, bill of sale, affidavit, partnership agreement, privacy policy, deed, demand letter,
  settlement agreement]
symptom: [headache, sore throat, fever, cough, back pain, nausea, dizziness, chest pain, runny nose,
  shortness of breath, rash, fatigue, stomach cramps, blurred vision, heartburn, joint pain, chills,
  trouble sleeping, diarrhea, ringing in the ears, swollen glands, itching]
medical_condition: [diabetes, asthma, high blood pressure, arthritis, migraine, eczema, depression, ADHD,
  covid, type 2 diabetes, high cholesterol, epilepsy, anemia, acid reflux, hypothyroidism, COPD,
  crohn's disease, sleep apnea]
body_part: [knee, lower back, shoulder, left ankle, neck, right wrist, stomach, chest, elbow, hip, foot, jaw,
  left eye, ear, thumb, upper arm, calf]
medication: [ibuprofen, paracetamol, Tylenol, amoxicillin, metformin, lisinopril, atorvastatin, omeprazole,
  insulin, sertraline, Zyrtec, aspirin, levothyroxine, ventolin, prednisone, vitamin d, melatonin, warfarin,
  Ozempic, gabapentin]
dosage: [5mg, 10 mg, 20mg, 200 mg, 500 milligrams, 1 g, 2.5 ml, 50 mcg, 1000 IU, ten milligrams, 75mg, 15 ml,
  0.5 mg, 40 units, 250 mg]
dosage_form: [tablets, capsules, liquid, syrup, cream, drops, gel, patches, spray, chewables, ointment,
  gummies, injection, powder, softgels]
specialist: [dermatologist, cardiologist, GP, pediatrician, dentist, physiotherapist, gynecologist,
  psychiatrist, neurologist, eye doctor, ENT, podiatrist, dietitian, chiropractor, urologist, family doctor]
appointment_type: [checkup, follow-up, consultation, annual physical, video visit, screening,
  new patient visit, medication review, wellness exam, phone consultation, assessment, second opinion,
  routine exam, intake session, post-op review]
medical_test: [blood test, MRI, x-ray, ultrasound, ct scan, ECG, mammogram, urine test, colonoscopy,
  lipid panel, pcr test, allergy test, biopsy, a1c test, thyroid panel, hearing test]
vaccine: [flu, covid, tetanus, shingles, MMR, hepatitis B, hpv, yellow fever, pneumonia, rabies, typhoid,
  Tdap, polio, RSV, meningitis]
dental_procedure: [cleaning, filling, root canal, crown, extraction, whitening, scale and polish, implant,
  wisdom tooth removal, braces fitting, deep cleaning, veneer, bridge, fluoride treatment, retainer fitting]
allergen: [peanuts, gluten, dairy, shellfish, eggs, soy, tree nuts, sesame, wheat, lactose, fish, mustard,
  sulfites, celery, strawberries]
mood: [happy, sad, anxious, stressed, calm, energetic, tired, lonely, angry, overwhelmed, relaxed, nostalgic,
  restless, hopeful, burned out, cheerful]
exercise: [squats, push ups, deadlifts, lunges, burpees, pull-ups, crunches, bench presses, bicep curls,
  planks, jumping jacks, kettlebell swings, leg raises, dips, calf raises]
fitness_class: [yoga, pilates, spin, zumba, HIIT, boxing, crossfit, barre, aqua aerobics, body pump, hot yoga,
  tai chi, bootcamp, kickboxing, circuit training]
fitness_goal: [weight loss, muscle gain, flexibility, endurance, fat burning, core strength, better posture,
  marathon training, toning, mobility, stress relief, general fitness, injury recovery, bulking, balance]
activity: [hiking, swimming, cycling, running, kayaking, skiing, surfing, fishing, camping, rock climbing,
  snorkeling, horse riding, sailing, bird watching, mountain biking, walking, scuba diving]
beauty_service: [haircut, manicure, pedicure, facial, blow dry, balayage, beard trim, brow wax,
  deep tissue massage, lash lift, root touch up, spray tan, keratin treatment, gel manicure, skin fade, perm]
cosmetic: [moisturizer, foundation, lipstick, mascara, sunscreen, serum, cleanser, concealer, toner,
  face mask, eye cream, body lotion, primer, night cream, bb cream]
skin_type: [dry, oily, sensitive, combination, normal, acne-prone, mature, very dry, dehydrated, fair]
hotel_name: [Hilton, marriott, Holiday Inn, ibis, Premier Inn, best western, Four Seasons, hyatt regency,
  Seaview Lodge, grand plaza hotel, Ritz-Carlton, novotel, Old Mill Inn, radisson blu, Hotel Bellavista,
  travelodge]
room_type: [single room, double room, twin room, suite, king room, family room, junior suite, deluxe double,
  queen room, studio, penthouse suite, standard room, dorm bed, triple room, superior king]
lodging_type: [hotel, hostel, bed and breakfast, resort, cabin, motel, villa, guesthouse, campsite,
  boutique hotel, chalet, holiday cottage, b&b, lodge, ryokan]
amenity: [free wifi, parking, pool, gym, air conditioning, balcony, hot tub, sea view, ev charging,
  wheelchair access, laundry, sauna, garden, kitchenette, elevator, roof terrace]
meal_plan: [breakfast included, half board, full board, all inclusive, room only, self catering,
  all-inclusive, bed and breakfast]
hotel_item: [towels, pillows, blankets, toilet paper, hangers, shampoo, bottled water, coffee pods, slippers,
  bathrobes, ice, sheets, soap, tea bags, wine glasses]
airline: [Delta, united, British Airways, lufthansa, Emirates, ryanair, Air France, qantas, easyJet,
  southwest, KLM, turkish airlines, Singapore Airlines, jetblue, IndiGo, air canada]
cabin_class: [economy, business class, first class, premium economy, coach, business, basic economy,
  second class, standard class, economy plus, 1st class]
seat_preference: [window, aisle, middle, exit row, extra legroom, front row, bulkhead, forward facing, table,
  quiet zone]
trip_type: [one way, round trip, return, one-way, roundtrip, single, open return, multi-city, day return,
  nonstop, direct]
passenger_type: [adult, child, infant, senior, student, youth, concession, military, pensioner, teen, veteran]
baggage_type: [carry-on, checked bag, suitcase, golf bag, ski bag, stroller, cabin bag, duffel bag, bike box,
  guitar case, surfboard, car seat, backpack, wheelchair, garment bag]
transport_mode: [bus, train, car, subway, tram, ferry, bike, taxi, metro, plane, coach, light rail, scooter,
  public transport, tube]
transit_line: [red line, Central line, blue line, Northern Line, line 4, A train, green line, Jubilee line,
  U2, circle line, RER B, orange line, S1, Elizabeth line, L train]
pass_type: [day pass, monthly pass, weekly ticket, annual pass, season ticket, 10 trip card, weekend pass,
  family pass, 3-day pass, off-peak ticket, travelcard, flexi pass, student pass, guest pass, evening ticket]
vehicle_type: [SUV, sedan, minivan, pickup truck, hatchback, convertible, van, compact car, station wagon,
  coupe, 7 seater, crossover, camper van, estate, 4x4, motorbike]
car_make: [Toyota, ford, BMW, honda, Volkswagen, audi, Hyundai, kia, Mercedes, nissan, Chevy, subaru, Volvo,
  mazda, Renault, vw, Skoda]
car_model: [Corolla, civic, F-150, golf, Model 3, rav4, Camry, focus, Outback, 3 series, CX-5, qashqai,
  Tucson, prius, Silverado, clio, XC60]
car_part: [brakes, battery, clutch, windshield, alternator, front tire, exhaust, radiator, headlight,
  timing belt, wiper blades, spark plugs, rear bumper, gearbox, side mirror, starter motor]
car_service: [oil change, tire rotation, brake inspection, MOT, wheel alignment, full service, smog check,
  tune up, ac recharge, diagnostic check, coolant flush, tyre change, safety inspection, valet,
  transmission service]
fuel_type: [petrol, diesel, electric, hybrid, gasoline, plug-in hybrid, LPG, hydrogen, unleaded, CNG]
transmission: [automatic, manual, stick shift, auto, semi-automatic, CVT]
rental_extra: [child seat, gps, additional driver, snow chains, roof rack, booster seat, toll pass,
  damage waiver, wifi hotspot, winter tires, sat nav, prepaid fuel, ski rack, roadside cover, bike carrier]
ride_type: [standard, XL, shared, premium, executive, pool, comfort, economy, black car,
  wheelchair accessible, luxury, pet friendly, green]
property_type: [apartment, house, condo, flat, townhouse, studio, bungalow, duplex, loft, cottage,
  detached house, penthouse, semi-detached, mobile home, maisonette]
furnishing: [furnished, unfurnished, part furnished, fully furnished, semi-furnished, partly furnished]
tradesperson: [plumber, electrician, locksmith, handyman, cleaner, painter, roofer, gardener, carpenter,
  hvac technician, exterminator, window cleaner, tiler, gas engineer, chimney sweep]
home_problem: [leaking tap, clogged toilet, broken window, blocked sink, gas smell, faulty socket, damp patch,
  jammed lock, cracked tile, dripping pipe, noisy fan, cold radiator, mouse problem, flickering light,
  ceiling leak, wasp nest]
plant: [tomatoes, roses, basil, lavender, orchids, succulents, tulips, hydrangeas, ferns, cucumbers, mint,
  bamboo, strawberries, geraniums, fruit trees]
flower: [roses, tulips, lilies, sunflowers, peonies, orchids, daisies, carnations, gerberas, freesias,
  daffodils, irises, dahlias, ranunculus, wildflowers]
cuisine: [thai, Italian, mexican, Chinese, indian, Japanese, tex-mex, greek, French, korean, Vietnamese,
  lebanese, Ethiopian, mediterranean, turkish, Peruvian, southern, middle eastern, caribbean, szechuan]
dish: [pad thai, margherita pizza, chicken tikka masala, caesar salad, cheeseburger, lasagna, ramen,
  fish and chips, beef burrito, pho, mushroom risotto, falafel wrap, spaghetti carbonara, fried rice,
  tomato soup, club sandwich, mac and cheese, butter chicken, paella, bibimbap, shepherd's pie, poke bowl,
  jollof rice, shakshuka]
dessert: [cheesecake, tiramisu, chocolate cake, apple pie, brownie, carrot cake, cinnamon roll, lemon tart,
  blueberry muffin, red velvet cake, banana bread, creme brulee, baklava, pavlova, sticky toffee pudding]
drink: [latte, cappuccino, iced tea, coke, orange juice, lemonade, flat white, americano, green tea,
  hot chocolate, diet pepsi, sparkling water, mango smoothie, cold brew, chai latte, root beer, mocha,
  ginger ale]
alcoholic_drink: [merlot, IPA, prosecco, pinot noir, lager, sauvignon blanc, whisky, gin, cider, champagne,
  stout, rosé, sake, rioja, bourbon]
milk_type: [oat milk, almond milk, soy milk, whole milk, skim milk, coconut milk, half and half, 2% milk,
  lactose free milk, semi skimmed, nonfat milk, rice milk]
flavor: [vanilla, chocolate, strawberry, caramel, hazelnut, mint, mango, salted caramel, pistachio, lemon,
  coconut, raspberry, cinnamon, pumpkin spice, cookies and cream]
ingredient: [chicken, garlic, onions, mushrooms, spinach, tofu, rice, bell peppers, salmon, potatoes,
  chickpeas, ground beef, zucchini, flour, butter, olive oil, feta, ginger, brown sugar, cilantro, lentils,
  heavy cream]
topping: [pepperoni, olives, cheese, bacon, jalapenos, pineapple, pickles, red onion, avocado, anchovies,
  mayo, sour cream, bbq sauce, sweetcorn, ham, guac]
grocery_item: [milk, eggs, bread, bananas, toilet paper, coffee, dish soap, apples, greek yogurt, pasta,
  cereal, paper towels, chicken breasts, cheddar, peanut butter, frozen peas, laundry detergent, diapers,
  baby spinach, canned tomatoes, bin bags, tortilla chips]
diet: [vegan, vegetarian, gluten free, keto, halal, kosher, low carb, dairy-free, paleo, pescatarian,
  low sodium, nut free, plant based, sugar free, high protein]
spice_level: [mild, medium, hot, extra hot, spicy, very spicy, not spicy, medium hot, extra mild,
  slightly spicy, super hot]
meal: [breakfast, lunch, dinner, brunch, supper, afternoon tea, late lunch, early dinner, sunday lunch]
cooking_method: [bake, grill, fry, roast, steam, boil, air fry, slow cook, poach, saute, microwave, smoke,
  stir fry, braise, pressure cook]
doneness: [rare, medium rare, medium, medium well, well done, blue, med rare, well-done]
restaurant_name: [Olive Garden, nando's, Chipotle, mcdonalds, Luigi's Trattoria, golden dragon, Wagamama,
  taco bell, Blue Fig Bistro, sakura house, Pizza Express, five guys, Chez Margot, spice route, Mama Rosa's,
  the rusty anchor, Domino's, el farolito, Salt & Ember, kfc]
seating_area: [patio, terrace, bar, rooftop, garden, main dining room, private room, counter, balcony,
  courtyard, lounge, veranda]
occasion: [birthday, anniversary, wedding, graduation, baby shower, retirement party, engagement,
  housewarming, business dinner, honeymoon, christening, farewell party, reunion, bachelorette party,
  first date]
artist: [Taylor Swift, the beatles, Drake, beyonce, Coldplay, bad bunny, Adele, miles davis, BTS, queen,
  Billie Eilish, daft punk, Bob Marley, kendrick lamar, Fleetwood Mac, burna boy, Mozart, arctic monkeys,
  Dolly Parton, ac/dc, Shakira, red hot chili peppers]
song_title: [Bohemian Rhapsody, hey jude, Shape of You, rolling in the deep, Hotel California,
  blinding lights, Imagine, dancing queen, Smells Like Teen Spirit, let it be, Despacito, here comes the sun,
  Take On Me, i will always love you, Wonderwall, don't stop believin, Bad Guy, what a wonderful world]
album: [Abbey Road, thriller, Rumours, back to black, Kind of Blue, dark side of the moon, Lemonade,
  nevermind, OK Computer, folklore, Random Access Memories, purple rain, Blue Train, born to run, Midnights]
music_genre: [jazz, rock, hip hop, classical, pop, country, r&b, reggae, techno, lo-fi, heavy metal, k-pop,
  blues, indie folk, afrobeats, drum and bass, salsa]
playlist_name: [workout mix, Chill Vibes, road trip, Sunday Morning, focus, party hits, Throwbacks,
  dinner jazz, liked songs, Rainy Days, run fast, sleepy time, Summer 24, kitchen dancing, guilty pleasures]
podcast: [Radiolab, this american life, The Daily, serial, Planet Money, stuff you should know, Freakonomics,
  99% invisible, Hardcore History, desert island discs, Fresh Air, hidden brain, The Rest Is History,
  darknet diaries, Science Vs]
radio_station: [BBC Radio 4, npr, Capital FM, 101.5 fm, KEXP, classic fm, Radio 2, wnyc, Triple J, kiss 108,
  98.7, heart, Jazz FM, 1010 am, talksport]
instrument: [piano, guitar, violin, drums, saxophone, cello, flute, ukulele, bass guitar, trumpet, clarinet,
  harp, keyboard, banjo, sitar]
movie_title: [Inception, the godfather, Frozen, toy story 4, Dune Part Two, pulp fiction, Barbie,
  spirited away, The Dark Knight, jurassic park, Oppenheimer, back to the future, Parasite, finding nemo,
  Top Gun Maverick, la la land, Casablanca, no time to die, Up, everything everywhere all at once]
genre: [comedy, horror, sci-fi, romance, thriller, fantasy, mystery, drama, action, true crime, adventure,
  historical, science fiction, western, crime, dystopian]
actor: [Tom Hanks, meryl streep, Denzel Washington, zendaya, Leonardo DiCaprio, viola davis, Shah Rukh Khan,
  keanu reeves, Michelle Yeoh, cate blanchett, Idris Elba, penelope cruz, Ryan Gosling, emma stone,
  Jackie Chan]
age_rating: [G, PG, PG-13, pg 13, R, 12A, NC-17, U, TV-14, 18+, TV-MA, PEGI 7]
screen_format: [IMAX, 3D, 2d, 4DX, dolby cinema, imax 3d, 70mm, ScreenX, standard, subtitled]
book_title: [Pride and Prejudice, the hobbit, 1984, to kill a mockingbird, Sapiens, atomic habits,
  The Great Gatsby, gone girl, Things Fall Apart, little women, Project Hail Mary, the kite runner,
  War and Peace, where the crawdads sing, Matilda, one hundred years of solitude]
author: [Stephen King, jane austen, Agatha Christie, haruki murakami, Toni Morrison, j.k. rowling, Tolkien,
  margaret atwood, Chimamanda Adichie, dickens, Isabel Allende, terry pratchett, George Orwell, lee child,
  Ursula Le Guin]
book_format: [paperback, hardcover, ebook, audiobook, kindle, large print, hardback, e-book, audio cd,
  braille]
game_title: [Minecraft, fortnite, Elden Ring, call of duty, Mario Kart 8, the sims 4, Roblox,
  league of legends, Stardew Valley, gta v, Animal Crossing, valorant, Baldur's Gate 3, rocket league, Tetris,
  world of warcraft]
game_platform: [PS5, xbox, Nintendo Switch, pc, steam, playstation 4, Xbox Series X, steam deck, mobile,
  Quest 3, ps4, switch lite]
game_item: [battle pass, dragon skin, gem pack, season pass, legendary sword, loot box, coin bundle,
  starter pack, xp boost, golden armor, expansion pack, mystery chest, emote bundle, fire staff, pet mount]
sport: [football, soccer, basketball, tennis, baseball, cricket, golf, rugby, ice hockey, volleyball,
  badminton, table tennis, squash, padel, handball]
sports_team: [Arsenal, real madrid, Lakers, man united, Yankees, chicago bulls, Bayern Munich,
  green bay packers, Liverpool, red sox, Mumbai Indians, all blacks, Juventus, maple leafs, PSG, 49ers,
  Boca Juniors]
league: [Premier League, nba, NFL, champions league, La Liga, world cup, MLB, serie a, IPL, six nations, NHL,
  bundesliga, FA Cup, WNBA, Euroleague]
athlete: [Messi, lebron james, Serena Williams, ronaldo, Djokovic, simone biles, Virat Kohli, mbappe,
  Steph Curry, lewis hamilton, Shohei Ohtani, haaland, Coco Gauff, tiger woods, Mo Salah]
venue: [Madison Square Garden, wembley, Royal Albert Hall, o2 arena, Red Rocks, fenway park,
  Sydney Opera House, city hall, Riverside Theatre, hollywood bowl, Camp Nou, apollo theater, Carnegie Hall,
  northside community centre, Expo Center]
ticket_type: [general admission, VIP, early bird, standing, front row, balcony, backstage, orchestra,
  reserved seating, box seat, lawn, mezzanine, stalls, courtside, GA]
event_type: [concert, festival, comedy show, musical, conference, exhibition, workshop, play, food fair,
  wine tasting, ballet, trade show, quiz night, farmers market, webinar]
event_name: [team meeting, dentist appointment, budget review, yoga class, parent teacher conference,
  weekly standup, sprint planning, book club, piano lesson, job interview, board meeting, client call,
  soccer practice, project kickoff, one on one, quarterly sync, choir rehearsal, coffee catch up,
  design review, school play]
task: [buy milk, call the bank, take out the trash, pay the rent, water the plants, pick up the dry cleaning,
  feed the cat, submit the report, renew my passport, take my pills, book the flights, walk the dog,
  charge my phone, send the invoice, defrost the chicken, clean the gutters, return the library books,
  stretch, back up the laptop, lock the shed]
list_name: [shopping, grocery, to do, packing, work, wish, chores, reading, camping trip, gift ideas,
  weekend jobs, back to school, party supplies, bucket, errands]
message_text: [running late, i'm on my way, call me back, see you soon, happy birthday, thanks for everything,
  dinner is ready, can we reschedule, i'll be there, got home safe, don't forget the keys, love you,
  the meeting is cancelled, get well soon, sounds good to me, congratulations on the new job, where are you,
  thinking of you]
topic: [climate change, artificial intelligence, interest rates, immigration, space exploration,
  housing prices, electric cars, cybersecurity, inflation, public health, remote work, data privacy,
  ancient rome, renewable energy, trade tariffs, wildlife conservation, student debt, local elections]
email_subject: [quarterly results, Meeting notes, invoice overdue, Project update, holiday schedule,
  Quick question, contract renewal, Welcome aboard, travel plans, Action required, draft proposal,
  Lunch plans, your order has shipped, Feedback request, new pricing]
news_category: [business, sports, politics, tech, world, local, entertainment, science, health, financial,
  international, celebrity, arts, travel, education]
news_source: [BBC, cnn, Reuters, new york times, Guardian, al jazeera, Bloomberg, fox news, Washington Post,
  AP, Financial Times, le monde, NPR, wall street journal, Economist]
public_figure: [Barack Obama, angela merkel, Elon Musk, greta thunberg, Bill Gates, king charles, Oprah,
  narendra modi, Malala, emmanuel macron, Warren Buffett, david attenborough, Jacinda Ardern, nelson mandela,
  Marie Curie]
weather_condition: [rain, snow, thunderstorms, fog, sunshine, strong winds, hail, frost, showers, sleet,
  drizzle, heavy rain, ice, clear skies, extreme heat]
weather_metric: [temperature, humidity, wind speed, uv index, air quality, pollen count, visibility,
  dew point, air pressure, wind chill, rainfall, heat index, cloud cover, snow depth, wave height]
zodiac_sign: [aries, Taurus, gemini, Cancer, leo, Virgo, libra, Scorpio, sagittarius, Capricorn, aquarius,
  Pisces]
animal: [dog, cat, puppy, kitten, rabbit, hamster, parrot, guinea pig, horse, turtle, ferret, goldfish,
  bearded dragon, budgie, snake]
breed: [labrador, golden retriever, french bulldog, German Shepherd, poodle, beagle, maine coon, siamese,
  border collie, dachshund, shih tzu, ragdoll, husky, cockapoo, pit bull mix]
pet_name: [Bella, max, Luna, charlie, Mr Whiskers, coco, Rocky, mochi, Biscuit, daisy, Pepper, ziggy, Nala,
  peanut, Shadow, sir barksalot]
pet_service: [grooming, nail trim, boarding, daycare, microchipping, neutering, flea treatment, deworming,
  obedience training, bath and brush, pet sitting, teeth cleaning, spaying, dog walking, health check]
charity_name: [Red Cross, unicef, Oxfam, doctors without borders, WWF, save the children,
  Habitat for Humanity, salvation army, Cancer Research UK, riverside food bank, Amnesty International,
  wateraid, Hope Street Shelter, st jude, RSPCA]
cause: [animal welfare, disaster relief, cancer research, homelessness, clean water, children's education,
  refugee support, mental health, hunger relief, ocean cleanup, reforestation, human rights, elder care,
  literacy, veterans]
scene_name: [movie night, good morning, bedtime, away, Relax, party, dinner time, vacation, reading, wake up,
  eco, focus, romantic, leaving home, night]
